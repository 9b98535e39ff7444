// A body in one module and its helper in another, which must find the same path and end it alike.
// The test of the installation builds it twice, as C++20, where comparisons can be reversed.
#include <iostream>

#include <symexe/symexe.hpp>

__attribute__((visibility("default"))) void helper(symexe::U8 x);

#ifdef HELPER
void helper(symexe::U8 x)
{
    symexe::Ptr<int> p = symexe::alloc<int>("p", 1);
    if (x == symexe::I64(7) && 7 == x && *p != x && p == p + 0 && nullptr != p)
        symexe::check(false);
}
#else
int main()
try {
    std::cout << symexe::Context().explore([] { helper(symexe::symbol<std::uint8_t>("x")); });
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
#endif
