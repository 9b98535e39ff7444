library_sources += files('binding.c', 'questions.c')
