/* Prints what it takes to flip one seed of the harness that it is linked with. */
#include <string.h>

#include <symexe/symexe.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int main(void)
{
    static const uint8_t seed[30] = "RECD004242";
    sx_context *cx = sx_context_new();
    sx_set_options(cx, "flip.time=unlimited flip.timeout=unlimited");
    sx_flip_target(cx, LLVMFuzzerTestOneInput, seed, sizeof seed, sizeof seed);
    const sx_report *report = sx_get_report(cx);
    for (size_t i = 0; i < report->statistic_count; i++)
        if (strstr("flip.inputs flip.skipped solver.queries", report->statistics[i]->name))
            printf("%s %.0f\n", report->statistics[i]->name, report->statistics[i]->value);
    printf("paths %d, gaps %zu\n", (int)report->paths, report->gap_count);
    sx_context_free(cx);
    return 0;
}
