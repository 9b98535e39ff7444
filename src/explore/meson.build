library_sources += files('accounts.c', 'allowance.c', 'confirm.c', 'context.c', 'handles.c',
                         'host_calls.c', 'paths.c', 'queue.c', 'run.c', 'scopes.c')
library_sources += files('share/binaries.c', 'share/channel.c', 'share/fingerprint.c',
                         'share/join.c', 'share/ledger.c', 'share/outcome.c', 'share/search.c',
                         'share/shard.c', 'share/worker.c', 'share/workers.c')
