/* Frames and stack layouts, against what running code says of itself and what the unwinder finds.
 */
#include <unwind.h>

#include "host.h"

enum { SIGHTINGS = 15 };

static unsigned sightings; /* a bit for each */

typedef struct {
    uint64_t return_address, frame_address;
    bool next;
} frame_search;

/* The unwinder gives each frame the canonical address of the one that it called. */
static _Unwind_Reason_Code visit_frame(struct _Unwind_Context *context, void *user)
{
    frame_search *search = user;
    if (search->next) {
        search->frame_address = _Unwind_GetCFA(context);
        return _URC_END_OF_STACK;
    }
    search->next = _Unwind_GetIP(context) == search->return_address;
    return _URC_NO_REASON;
}

static bool same_text(const char *a, const char *b) { return a && b && strcmp(a, b) == 0; }

static void check_frames(uint64_t address, int traits, const char *function, const char *file,
                         int line)
{
    sx_frame frames[4];
    size_t count = image_frames(im, address, frames, COUNT_OF(frames));
    Dl_info module;
    expect(dladdr((void *)address, &module));
    for (size_t i = 0; i < count; i++) {
        expect(same_text(frames[i].module, module.dli_fname));
        expect(frames[i].address == address - ADDRESS(module.dli_fbase));
    }
    if (!built_with("debug") && !built_with("lines")) {
        expect(count == 1 && !frames->file && !frames->line);
        expect(built_with("stripped")
                   ? !frames->function
                   : same_text(frames->function, traits & INLINED ? "outer" : function));
        return;
    }
    expect(same_text(frames->function, function));
    expect(same_text(frames->file, file) && frames->line == (unsigned)line);
    expect(count == (traits & INLINED ? 3 : 1));
    for (size_t i = 1; i < count; i++) {
        expect(same_text(frames[i].function, i == 1 ? "middle" : "outer"));
        expect(same_text(frames[i].file, file));
        expect(frames[i].line == (unsigned)current.code->inlining_lines[i - 1]);
    }
    expect(image_frames(im, address, frames, 1) == 1 && same_text(frames->function, function));
}

static const image_local *find_local(const image_local *locals, size_t count, const char *name)
{
    const image_local *found = NULL;
    for (size_t i = 0; i < count; i++) {
        expect(i == 0 || locals[i - 1].offset <= locals[i].offset);
        if (same_text(locals[i].name, name))
            found = &locals[i];
    }
    return found;
}

static void check_local(uint64_t address, uint64_t frame_address, const image_local *real,
                        int traits)
{
    image_frame_layout layout = image_locals(im, address);
    expect(layout.described == built_with("debug"));
    if (!layout.described) {
        expect(!layout.count && !layout.all_count && !layout.complete && layout.optimized);
        return;
    }
    const image_local *in_scope = find_local(layout.locals, layout.count, real->name);
    const image_local *local = find_local(layout.all, layout.all_count, real->name);
    if (traits & VARIABLE_LENGTH) {
        expect(!local && !in_scope && !layout.complete);
        return;
    }
    expect(layout.optimized == built_with("O2"));
    /* An optimiser may describe a scalar by its value, and clang loses some arrays altogether. */
    bool lossy = layout.optimized && built_with("clang");
    bool excused =
        real->aggregate ? lossy && (!layout.complete || traits & OUT_OF_SCOPE) : layout.optimized;
    if (!local && excused)
        return;
    expect(layout.complete || lossy || same_text(real->name, "fixed"));
    expect(local && !local->rounded_bits == !(traits & REALIGNED));
    if (!local)
        return;
    int64_t offset =
        real->offset + (int64_t)((frame_address - local->pushed) & local->rounded_bits);
    expect(local->offset == offset && local->size == real->size &&
           local->aggregate == real->aggregate);
    expect(traits & OUT_OF_SCOPE ? !in_scope : in_scope && in_scope->offset == offset);
}

static void see_local(const char *name, const volatile void *address, size_t size, int traits,
                      const char *function, const char *file, int line, int serial)
{
    frame_search search = {.return_address = ADDRESS(__builtin_return_address(0))};
    _Unwind_Backtrace(visit_frame, &search);
    check_frames(search.return_address - 1, traits, function, file, line);
    image_local real = {.name = name,
                        .offset = (int64_t)(ADDRESS(address) - search.frame_address),
                        .size = size,
                        .aggregate = traits & AGGREGATE};
    check_local(search.return_address - 1, search.frame_address, &real, traits);
    sightings |= 1u << serial;
}

static void check_sightings(void)
{
    sightings = 0;
    current.code->show_locals(see_local, 3);
    expect(sightings == (1u << SIGHTINGS) - 1);
}

static void places_and_variables_are_the_real_ones(void **state)
{
    (void)state;
    with_each_subject(check_sightings);
}

/* Even in the prologue and the epilogue, and while arguments are pushed. */
static void check_every_instruction(void)
{
    if (!built_with("debug"))
        return;
    image_mapping code = image_mapping_at(im, ADDRESS(current.code->show_locals));
    int64_t offset = 0;
    for (uint64_t address = code.addresses.least; address <= code.addresses.most; address++) {
        sx_frame frame;
        image_frames(im, address, &frame, 1);
        if (!same_text(frame.function, "plain"))
            continue;
        image_frame_layout layout = image_locals(im, address);
        const image_local *grid = find_local(layout.locals, layout.count, "grid");
        expect(grid && !grid->transient && (!offset || grid->offset == offset));
        offset = grid ? grid->offset : 0;
    }
    expect(offset < 0);
}

static void a_variable_stays_in_its_place(void **state)
{
    (void)state;
    with_each_subject(check_every_instruction);
}

static void the_runtime_is_named_by_symbol(void **state)
{
    (void)state;
    uint64_t address = ADDRESS(dlsym(dlopen("libc.so.6", RTLD_LAZY), "puts")) + 5;
    sx_frame frame;
    assert_int_equal(image_frames(im, address, &frame, 1), 1);
    assert_string_equal(frame.function, "puts");
    assert_non_null(strstr(frame.module, "libc.so.6"));
    assert_null(frame.file);
    assert_false(image_locals(im, address).described);

    image_frames(im, ADDRESS(open_image), &frame, 1);
    assert_string_equal(frame.function, "open_image");
    assert_non_null(strstr(frame.module, "test-image-debug"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IMAGE_TEST(places_and_variables_are_the_real_ones),
        IMAGE_TEST(a_variable_stays_in_its_place),
        IMAGE_TEST(the_runtime_is_named_by_symbol),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
