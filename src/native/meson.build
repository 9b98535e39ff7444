native_feature = get_option('native').require(
  host_machine.cpu_family() == 'x86_64' and host_machine.system() == 'linux',
  error_message: 'the native engine needs x86-64 Linux')
native_dependencies = [
  cc.find_library('Zydis', has_headers: 'Zydis/Zydis.h', required: native_feature),
  dependency('libdw', required: native_feature),
  dependency('libffi', required: native_feature),
]
have_native = true
foreach needed : native_dependencies
  have_native = have_native and needed.found()
endforeach
if not have_native
  subdir_done()
endif

library_dependencies += native_dependencies + dependency('dl')
library_arguments += '-DSYMEXE_HAVE_NATIVE'

subdir('image')
subdir('decode')
subdir('semantics')
subdir('machine')
subdir('libc')
