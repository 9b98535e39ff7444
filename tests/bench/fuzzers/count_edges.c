/* Prints how many edges of a harness the files on the command line cover, so that every fuzzer's
 * corpus is judged by one build. Link it with a harness that has trace-pc-guard coverage. */
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_INPUT = 1 << 20, SECONDS_FOR_AN_INPUT = 2 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static uint32_t edge_count;
static uint8_t *covered; /* shared with the children, since an input may crash */

/* NOLINTBEGIN(bugprone-reserved-identifier): the compiler calls these */
void __sanitizer_cov_trace_pc_guard_init(uint32_t *guard, const uint32_t *end)
{
    for (; guard < end && !*guard; guard++)
        *guard = ++edge_count;
}

void __sanitizer_cov_trace_pc_guard(const uint32_t *guard) { covered[*guard - 1] = 1; }
/* NOLINTEND(bugprone-reserved-identifier) */

static _Noreturn void run_file(const char *name)
{
    static uint8_t data[LONGEST_INPUT];
    FILE *file = fopen(name, "rb");
    alarm(SECONDS_FOR_AN_INPUT);
    if (file)
        LLVMFuzzerTestOneInput(data, fread(data, 1, sizeof data, file));
    _exit(0);
}

int main(int argc, char **argv)
{
    FILE *backing = tmpfile();
    if (!backing || ftruncate(fileno(backing), edge_count) != 0)
        return 1;
    covered = mmap(NULL, edge_count, PROT_READ | PROT_WRITE, MAP_SHARED, fileno(backing), 0);
    if (covered == MAP_FAILED)
        return 1;
    for (int i = 1; i < argc; i++) {
        pid_t child = fork();
        if (child == 0)
            run_file(argv[i]);
        if (child < 0 || waitpid(child, NULL, 0) < 0)
            return 1;
    }
    unsigned total = 0;
    for (uint32_t edge = 0; edge < edge_count; edge++)
        total += covered[edge];
    printf("%u\n", total);
    return 0;
}
