z3_dep = dependency('z3')
library_dependencies += dependency('threads')

# A folder includes only those before it: base, known, problem, then any one of the others, and last
# the files of this folder.
library_sources += files(
  'base/background.c', 'base/budget.c', 'base/column.c', 'base/cone.c', 'base/constraints.c',
  'base/input_words.c', 'base/interner.c', 'base/lanes.c', 'base/slice.c',
  'base/used_bits.c', 'base/view.c', 'base/z3_library.c', 'base/z3_session.c',
  'known/bounds.c', 'known/deduce.c', 'known/domains.c', 'known/learn.c', 'known/order.c',
  'problem/encoded.c', 'problem/problem.c', 'problem/revert.c',
  'stages/cache.c', 'stages/cases.c', 'stages/direct.c', 'stages/enumerate.c', 'stages/mutate.c',
  'stages/partial.c', 'stages/raise.c', 'stages/sample.c', 'stages/steer.c',
  'guess/guess.c',
  'floats/descent.c', 'floats/enclosure.c', 'floats/intervals.c', 'floats/monotony.c',
  'floats/value_set.c',
  'gf2/affine.c', 'gf2/gf2.c', 'gf2/xor_sum.c',
  'words/flag.c', 'words/inequality.c', 'words/integer.c', 'words/lemmas.c', 'words/linear.c',
  'words/polynomial.c', 'words/quotient.c', 'words/span.c', 'words/translate.c', 'words/words.c',
  'exhaust/exhaust.c', 'exhaust/float_steps.c',
  'exhaust/limbs.c', 'exhaust/lower.c', 'exhaust/program.c',
  'exhaust/space.c', 'exhaust/vector_code.c', 'exhaust/vector_loop.c',
  'smt/z3.c', 'solver.c', 'turns.c')

cadical_dep = cc.find_library('cadical', has_headers: 'ccadical.h', required: get_option('cadical'))
have_cadical = cadical_dep.found() and add_languages('cpp', native: false,
                                                     required: get_option('cadical'))
if have_cadical
  library_dependencies += cadical_dep
  library_arguments += '-DSYMEXE_HAVE_CADICAL'
  library_sources += files('sat/arithmetic.c', 'sat/blast.c', 'sat/cdcl.cpp', 'sat/circuit.c', 'sat/diagrams.c',
                           'sat/instance.c', 'sat/parity.c', 'sat/sat.c', 'sat/sum.c')
else
  library_sources += files('sat/absent.c')
endif

# See base/z3_library.h. Without CaDiCaL, most runs need Z3.
z3_location = configuration_data()
z3_folder = z3_dep.get_variable(pkgconfig: 'libdir', default_value: '')
z3_reader = find_program('objdump', required: false)
if have_cadical and host_machine.system() == 'linux' and z3_reader.found()
  z3_headers = run_command(z3_reader, '-p', z3_folder / 'libz3.so', check: false).stdout()
  foreach line : z3_headers.split('\n')
    if line.strip().startswith('SONAME')
      z3_location.set_quoted('Z3_SONAME', line.split()[1])
      z3_location.set_quoted('Z3_FOLDER', z3_folder)
    endif
  endforeach
endif
configure_file(output: 'z3_location.h', configuration: z3_location)
if z3_location.has('Z3_SONAME')
  library_dependencies += [z3_dep.partial_dependency(compile_args: true, includes: true),
                           dependency('dl')]
else
  library_dependencies += z3_dep
endif

library_sources += files('shared/canonical.c', 'shared/entry.c', 'shared/helper.c',
                         'shared/serve.c', 'shared/shared.c')
lmdb_dep = dependency('lmdb', required: get_option('lmdb'))
if lmdb_dep.found()
  library_dependencies += lmdb_dep
  library_arguments += '-DSYMEXE_HAVE_LMDB'
  library_sources += files('shared/lmdb.c')
endif
hiredis_dep = dependency('hiredis', version: '>=0.14', required: get_option('redis'))
if hiredis_dep.found()
  library_dependencies += hiredis_dep
  library_arguments += '-DSYMEXE_HAVE_REDIS'
  library_sources += files('shared/redis.c')
endif

if cc.has_type('__int128')
  library_sources += files('linear/inequalities.c', 'linear/linear.c', 'linear/rows.c')
else
  library_sources += files('linear/absent.c')
endif
