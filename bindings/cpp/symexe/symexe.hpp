// libsymexe for C++17, in headers alone: see docs/cpp.md. Include this one, and not its parts.
//
// What is in symexe::detail, and any name that ends in an underscore, is private.
#ifndef SYMEXE_SYMEXE_HPP
#define SYMEXE_SYMEXE_HPP

#if __cplusplus < 201703L
#error "symexe.hpp needs C++17 or later"
#endif

#include <symexe/symexe.h>

#include <symexe/cpp/callbacks.hpp>
#include <symexe/cpp/context.hpp>
#include <symexe/cpp/error.hpp>
#include <symexe/cpp/floating.hpp>
#include <symexe/cpp/input.hpp>
#include <symexe/cpp/integer.hpp>
#include <symexe/cpp/memory.hpp>
#include <symexe/cpp/native.hpp>
#include <symexe/cpp/path.hpp>
#include <symexe/cpp/pointer.hpp>
#include <symexe/cpp/report.hpp>

#endif
