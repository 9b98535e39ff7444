# The first two tests define machine.h themselves, so the linker takes no part of the real machine.
fake_machine_sources = files('fake_machine.c', 'processor.c')
unit_tests += [
  {'name': 'instructions',
   'sources': fake_machine_sources + files('forms.c', 'test_instructions.c', 'transfer.c', 'trial.c'),
   'dependencies': term_helpers_dep},
  {'name': 'instruction-terms', 'sources': fake_machine_sources + files('test_terms.c')},
  {'name': 'translator', 'sources': files('forms.c', 'test_translator.c')},
]
