library_sources += files('bottlenecks.c', 'confirm.c', 'context.c', 'driver.c', 'guesser.c',
                         'handles.c', 'host_calls.c', 'paths.c', 'prover.c', 'queue.c',
                         'resources.c', 'results.c', 'run.c', 'run_report.c', 'schedule.c',
                         'scopes.c', 'strategies.c', 'trial.c')
library_sources += files('share/binaries.c', 'share/channel.c', 'share/fingerprint.c',
                         'share/frontier.c', 'share/join.c', 'share/ledger.c', 'share/outcome.c', 'share/search.c',
                         'share/shard.c', 'share/start_state.c', 'share/worker.c', 'share/workers.c')
