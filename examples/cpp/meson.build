cpp_example = disabler()
if add_languages('cpp', native: false, required: false)
  cpp_example = executable('varint', 'varint.cpp', dependencies: symexe_dep)
endif
