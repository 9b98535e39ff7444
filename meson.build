project('symexe', 'c',
        version: '1.1.0',
        license: 'MIT',
        meson_version: '>=1.0.0',
        default_options: ['c_std=c11', 'cpp_std=c++17', 'warning_level=2', 'buildtype=debugoptimized',
                          'b_ndebug=if-release'])

major_version = meson.project_version().split('.')[0]

cc = meson.get_compiler('c')
add_project_arguments('-D_POSIX_C_SOURCE=200809L', language: 'c')
add_project_arguments(cc.get_supported_arguments('-Wshadow', '-Wstrict-prototypes', '-Wvla'),
                      language: 'c')

public_include = include_directories('include')
install_subdir('include/symexe', install_dir: get_option('includedir'), install_tag: 'devel')

subdir('src')
subdir('bindings')
if have_native
  subdir('src/cli')
endif
subdir('bindings/cmake')

# A project that embeds this one gets neither unless it asks. The tests run the examples.
cmocka_dep = dependency('cmocka',
                        required: get_option('tests').disable_auto_if(meson.is_subproject()))
if cmocka_dep.found() or get_option('examples').disable_auto_if(meson.is_subproject()).allowed()
  subdir('examples')
endif
if cmocka_dep.found()
  subdir('tests')
endif
