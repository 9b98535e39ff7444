# A target is the folder that is named after its processor family: see target.h.
target_folder = host_machine.cpu_family()
native_feature = get_option('native').require(
  import('fs').is_dir(target_folder) and host_machine.system() == 'linux',
  error_message: 'the native engine needs x86-64 Linux')
have_native = native_feature.allowed()
if not have_native
  subdir_done()
endif

subdir(target_folder)
native_dependencies = target_dependencies + [dependency('libdw', required: native_feature),
                                             dependency('libffi', required: native_feature)]
foreach needed : native_dependencies
  have_native = have_native and needed.found()
endforeach
if not have_native
  subdir_done()
endif

library_dependencies += native_dependencies + dependency('dl')
library_arguments += ['-DSYMEXE_HAVE_NATIVE',
                      '-DTARGET_HEADER="native/@0@/target.h"'.format(target_folder),
                      '-DTARGET_NUMBERS="native/@0@/numbers.h"'.format(target_folder)]
library_sources += files('arithmetic.c', 'float_value.c', 'value.c') + target_sources

subdir('image')
subdir('executor')
subdir('bounds')
subdir('loops')
subdir('machine')
subdir('world')
subdir('libc')
