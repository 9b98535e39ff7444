// The search of host.c, through the C++ header.
#include <iostream>

#include <symexe/symexe.hpp>

int main()
try {
    std::cout << symexe::Context().explore([] {
        auto x = symexe::symbol<std::uint32_t>("x");
        symexe::assume(x < 65536U);
        symexe::check(x * x != 54321U * 54321U, "no root");
    });
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
