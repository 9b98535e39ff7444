library_sources += files('computer.c', 'descriptors.c', 'epoll.c', 'failures.c', 'folders.c',
  'mappings.c', 'names.c', 'naming.c', 'nodes.c', 'outside.c', 'packets.c', 'signals.c',
  'sleeping.c', 'sockets.c', 'status.c', 'tables.c', 'transfer.c', 'waiting.c', 'world.c')

# The names of the system calls, from the kernel's header.
system_call_names = []
foreach line : run_command(cc.cmd_array(), '-E', '-dM', '-include', 'asm/unistd.h', '-x', 'c',
                           '/dev/null', check: true).stdout().split('\n')
  words = line.split()
  if words.length() == 3 and words[1].startswith('__NR_')
    system_call_names += '[@0@] = "@1@"'.format(words[2], words[1].substring(5))
  endif
endforeach
configure_file(output: 'system_call_names.h',
               configuration: {'SYSTEM_CALL_NAMES': ', '.join(system_call_names)})
