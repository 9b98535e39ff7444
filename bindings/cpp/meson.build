# Headers only, so this needs no C++ compiler. symexe_dep has this folder on its include path.
install_subdir('symexe', install_dir: get_option('includedir'), install_tag: 'devel')
