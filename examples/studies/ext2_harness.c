/* Mounting must survive any disk. The bound is the image's size. The limits on a seed suit a
 * fuzzer's helper, and are lifted so that results do not depend on the machine's speed. */
#include "ext2.h"
#include "study.h"

static int mount(const uint8_t *image, size_t size) { return ext2_mount(image, size); }

const study this_study = {.target = mount,
                          .bound = 65536,
                          .options = "max-paths=400 flip.time=unlimited flip.timeout=30s"};
