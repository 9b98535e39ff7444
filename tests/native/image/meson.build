fixture_compilers = {}
foreach name : ['gcc', 'clang']
  compiler = find_program(name, required: false)
  if compiler.found()
    fixture_compilers += {name: compiler}
  endif
endforeach
objcopy = find_program('objcopy', required: false)
if 'gcc' not in fixture_compilers or not objcopy.found()
  subdir_done()
endif

# The tests read what to expect from the words of a name. No name ends in .so, or Meson would link it.
subject_builds = {
  'O0-debug': ['-O0', '-g'],
  'O2-debug': ['-O2', '-g'],
  'O0-debug-dwarf4': ['-O0', '-gdwarf-4', '-Wl,--build-id=none,--hash-style=sysv'],
  'O2-debug-dwarf4': ['-O2', '-gdwarf-4', '-gz', '-ffunction-sections', '-Wl,--gc-sections'],
  'O2-debug-split': ['-O2', '-g', '-gsplit-dwarf'],
  'O2-lines': ['-O2', '-g1'],
  'O0-symbols': ['-O0'],
  'O2-symbols': ['-O2'],
  'O2-stripped': ['-O2', '-s'],
}
shared_object = ['-shared', '-fPIC', '-Wl,-z,lazy', '@INPUT@', '-o', '@OUTPUT@']
built_fixtures = {}
subject_names = []
foreach compiler_name, compiler : fixture_compilers
  foreach build, flags : subject_builds
    name = compiler_name + '-' + build
    subject_names += name
    built_fixtures += {name: custom_target(input: 'fixtures/subject.c', output: name + '.fixture',
                                           depend_files: 'fixtures/subject.h',
                                           command: [compiler, flags, shared_object])}
  endforeach
endforeach

foreach whole : ['gcc-O2-debug', 'gcc-O0-debug-dwarf4']
  name = whole + '-separate'
  subject_names += name
  debug_file = custom_target(input: built_fixtures[whole], output: name + '.debug',
                             command: [objcopy, '--only-keep-debug', '@INPUT@', '@OUTPUT@'])
  built_fixtures += {name: custom_target(input: [built_fixtures[whole], debug_file],
                                         output: name + '.fixture',
                                         command: [objcopy, '--strip-all', '--add-gnu-debuglink',
                                                   '@INPUT1@', '@INPUT0@', '@OUTPUT@'])}
endforeach

# The plug-in needs both of the others, which do not name each other.
gcc = fixture_compilers['gcc']
plugin_parts = []
foreach name : ['provider', 'consumer']
  plugin_parts += custom_target(input: 'fixtures' / name + '.c', output: name + '.fixture',
                                command: [gcc, '-Wl,-soname,' + name + '.fixture', shared_object])
endforeach
plugin = custom_target(input: plugin_parts, output: 'plugin.fixture',
                       command: [gcc, '-Wl,--no-as-needed,-rpath,$ORIGIN', shared_object])

fixtures = [plugin]
foreach name, target : built_fixtures
  fixtures += target
endforeach
image_test_dep = declare_dependency(
  sources: [files('host.c'), fixtures],
  dependencies: dependency('threads'),
  compile_args: ['-D_GNU_SOURCE', '-DFIXTURE_FOLDER="@0@"'.format(meson.current_build_dir()),
                 '-DSUBJECT_NAMES="@0@"'.format('","'.join(subject_names))])
fixed_address_dep = declare_dependency(compile_args: '-fno-pie',
                                       link_args: ['-no-pie', '-Wl,-z,lazy'])

unit_tests += [
  {'name': 'image-memory', 'sources': files('test_memory.c'), 'dependencies': image_test_dep},
  {'name': 'image-symbols', 'sources': files('test_symbols.c'), 'dependencies': image_test_dep},
  {'name': 'image-symbols-no-pie', 'sources': files('test_symbols.c'),
   'dependencies': [image_test_dep, fixed_address_dep]},
  {'name': 'image-debug', 'sources': files('test_debug.c'), 'dependencies': image_test_dep},
  {'name': 'image-hardship', 'sources': files('test_hardship.c'),
   'dependencies': [image_test_dep, failing_malloc_dep]},
]
