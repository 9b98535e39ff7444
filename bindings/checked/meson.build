# A checked build has the compilers' own instrumentation, in the form that kernels use: it calls a
# function before each access, and links none of the sanitizers' libraries.
shadow_offset = cc.get_define('SHADOW_OFFSET_DIGITS', include_directories: private_include,
                              prefix: '#include "native/@0@/numbers.h"'.format(target_folder))
undefined_behaviour = 'object-size,signed-integer-overflow,shift,integer-divide-by-zero'
# The engine knows a checked function by the switches in its debug information.
common_flags = ['-g', '-grecord-gcc-switches', '-fsanitize=kernel-address',
                '-fno-delete-null-pointer-checks']

# For a kernel, clang guards no global whose name starts with `__`. Its optimiser replaces a local
# array that is never written by just such a one, so the pass itself runs as for a program.
clang_guards_all_globals = ['-mllvm', '-asan-kernel=0', '-mllvm', '-asan-use-after-return=never',
                            '-mllvm', '-asan-guard-against-version-mismatch=0',
                            '-mllvm', '-asan-globals-live-support=0']

# Strength reduction is off, since it reaches one array through a pointer into another. So is gcc's
# keeping of values in argument registers over a call, which are taken for arguments.
checked_flags = {
  'gcc': common_flags + [
          '-fsanitize=bounds-strict,' + undefined_behaviour,
          '-fsanitize-address-use-after-scope', '-fasan-shadow-offset=' + shadow_offset,
          '--param=asan-stack=1', '--param=asan-globals=1', '--param=asan-instrument-allocas=1',
          '--param=asan-instrumentation-with-call-threshold=0', '-fno-ivopts', '-fno-ipa-ra'],
  'clang': common_flags + [
            '-fsanitize=array-bounds,' + undefined_behaviour,
            '-fno-sanitize-link-runtime', '-Qunused-arguments', '-Wno-invalid-command-line-argument',
            '-Xclang', '-fsanitize-address-use-after-scope',
            '-mllvm', '-asan-mapping-offset=' + shadow_offset,
            '-mllvm', '-asan-instrumentation-with-call-threshold=0', '-mllvm', '-disable-lsr'] +
            clang_guards_all_globals,
}

checked_source = files('runtime.c')
checked_arguments = '-DTARGET_NUMBERS="native/@0@/numbers.h"'.format(target_folder)
