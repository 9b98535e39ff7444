#include <iostream>

#include <symexe/symexe.hpp>

namespace sx = symexe;

// DECLARATIONS

int main()
{
    sx::Context cx;
    sx::Report report;
    // SNIPPET
    std::cout << report;
}
