#include "solver/sat/cdcl.h"

#include <cadical.hpp>
#include <cctype>
#include <cstring>
#include <exception>
#include <unistd.h>

struct cdcl final : CaDiCaL::Terminator {
    bool (*must_stop)(void *user) = nullptr; // NOLINT(misc-non-private-member-variables-in-classes)
    void *user = nullptr;                    // NOLINT(misc-non-private-member-variables-in-classes)
    bool has_thrown = false;                 // NOLINT(misc-non-private-member-variables-in-classes)
    CaDiCaL::Solver sat;                     // NOLINT(misc-non-private-member-variables-in-classes)

    bool terminate() override { return must_stop(user); }
};

namespace
{

// CaDiCaL's only exceptions are those of failed allocations.
template <typename Action> bool attempt(cdcl *const &solver, Action action)
{
    if (solver && solver->has_thrown)
        return false;
    try {
        action();
        return true;
    } catch (const std::exception &) {
        if (solver)
            solver->has_thrown = true;
        return false;
    }
}

// CaDiCaL 3 has renamed reserve(). A call with 0 prefers the first of these, where that exists.
template <typename Solver>
auto declare_up_to(Solver &sat, int variable, int /*unused*/) -> decltype(sat.resize(variable))
{
    sat.resize(variable);
}

template <typename Solver> void declare_up_to(Solver &sat, int variable, long /*unused*/)
{
    sat.reserve(variable);
}

bool steers_cadical(const char *setting)
{
    const char prefix[] = "CADICAL";
    if (std::strncmp(setting, prefix, sizeof prefix - 1) != 0)
        return false;
    char name[64] = {};
    size_t length = 0;
    for (setting += sizeof prefix - 1; *setting && *setting != '='; setting++)
        if (*setting != '_' && length < sizeof name - 1)
            name[length++] = static_cast<char>(std::tolower(static_cast<unsigned char>(*setting)));
    return std::strcmp(name, "apitrace") == 0 || CaDiCaL::Solver::is_valid_option(name);
}

} // namespace

bool cdcl_environment_is_clean(void)
{
    for (char **setting = environ; setting && *setting; setting++)
        if (steers_cadical(*setting))
            return false;
    return true;
}

cdcl *cdcl_new(bool (*must_stop)(void *user), void *user, bool frugal)
{
    cdcl *solver = nullptr;
    const bool started = attempt(solver, [&] {
        solver = new cdcl;
        solver->must_stop = must_stop;
        solver->user = user;
        solver->sat.set("quiet", 1);
        solver->sat.set("profile", 0); // it costs system calls in every search
        solver->sat.set("phase", 0);   // inputs that do not matter stay zero
        solver->sat.set("chrono", 0);  // this and the next were faster on circuits
        solver->sat.set("reverse", 1);
        solver->sat.set("terminateint", 0); // ask must_stop at every chance
        solver->sat.set("factor", 0);       // it would add variables under the next ones' numbers
        if (frugal) {
            solver->sat.set("arena", 0);        // it copies all clauses to collect garbage
            solver->sat.set("inprocessing", 0); // it builds lists of all their literals
        }
        solver->sat.connect_terminator(solver);
    });
    return started ? solver : nullptr;
}

// An exception can leave its tables half moved, and the destructor would then free wild pointers.
void cdcl_free(cdcl *solver)
{
    if (solver && !solver->has_thrown)
        delete solver;
}

bool cdcl_add(cdcl *solver, int variables, const int *literals, size_t count)
{
    return attempt(solver, [&] {
        declare_up_to(solver->sat, variables, 0);
        for (size_t i = 0; i < count; i++)
            solver->sat.add(literals[i]);
    });
}

cdcl_result cdcl_solve(cdcl *solver, const int *assumptions, size_t count, int conflicts)
{
    int status = 0;
    const bool finished = attempt(solver, [&] {
        for (size_t i = 0; i < count; i++)
            solver->sat.assume(assumptions[i]);
        solver->sat.limit("conflicts", conflicts);
        status = solver->sat.solve();
    });
    if (!finished)
        return CDCL_OUT_OF_MEMORY;
    return status == 10 ? CDCL_SATISFIABLE : status == 20 ? CDCL_UNSATISFIABLE : CDCL_STOPPED;
}

bool cdcl_ask(cdcl *solver, int literal, bool *yes)
{
    return attempt(solver, [&] {
        *yes =
            solver->sat.status() == 10 ? solver->sat.val(literal) > 0 : solver->sat.failed(literal);
    });
}
