"""Runs one study of examples/studies, and confirms each of its faults by a real call.

usage: check_study.py FOLDER STUDY small|usual|large

Times are printed and never asserted: every run is bounded by a size or by a count of paths.
"""
import os
import re
import shutil
import subprocess
import sys
import tempfile
from typing import NamedTuple

SIZES = ['small', 'usual', 'large']
STATUSES = {'proved': 0, 'refuted': 1, 'unknown': 3}
READ, WRITE = 'out-of-bounds-read in ', 'out-of-bounds-write in '
HEAP_READ = r'heap-buffer-overflow.*\nREAD'
IMAGE = 'disk.img'


class Run(NamedTuple):
    program: str
    arguments: str  # "{A,B,C}" stands for one value for each of SIZES
    verdict: str
    faults: dict = {}  # how each fault's line starts, and what a real call must then print


def leak(condition):
    return {f'assertion in nothing_leaks: {condition}': re.escape(f"`{condition}' failed")}


STUDIES = {
    'bsd-filter': [
        Run('bsd-filter', '--bound {2,3,3}', 'refuted',
            {READ + 'bsd_run': r'stack-buffer-overflow.*\nREAD',
             WRITE + 'bsd_run': r'stack-buffer-overflow.*\nWRITE'}),
        Run('bsd-filter-corrected', '--bound {2,3,3}', 'proved')],
    'linux-filter': [
        Run('linux-filter', '--bound {2,2,3}', 'refuted',
            {READ + name: rf'(?s)AddressSanitizer: SEGV.*#0 \S+ in {name}'
             for name in ['load_absolute', 'load_indexed']}),
        Run('linux-filter-corrected', '--bound {2,2,3}', 'proved')],
    'dhcp': [
        Run('dhcp', '', 'refuted',
            {READ + name: HEAP_READ for name in
             ['parse_field', 'parse_options', 'dhcp_serve', 'read_address', 'record_host_name']}),
        Run('dhcp-corrected', 'search.induction={on,auto,auto}', 'proved')],
    'driver': [
        Run('driver', '', 'refuted',
            {**leak('blocks_held == 0'), **leak('!lock_held'), **leak('lines_held == 0')}),
        Run('driver-corrected', '', 'proved')],
    'ext2': [
        Run('ext2', f'--seed {IMAGE} max-faults=2', 'refuted',
            {'division-by-zero in read_inode': 'AddressSanitizer: FPE',
             READ + 'read_descriptors': HEAP_READ}),
        Run('ext2-corrected', f'--seed {IMAGE} max-paths={{10,40,100}}', 'unknown'),
        Run('ext2-corrected', '--bound {3072,4096,4096} max-paths=unlimited', 'proved')],
    'libpcap': [
        Run('libpcap', '--bound {2,2,3} max-paths=2000', 'refuted',
            {'abort in ': r'(?s)AddressSanitizer: ABRT.*libpcap\.so'})],
    'zlib': [
        Run('zlib', '--bound {3,3,4}', 'proved'),
        Run('zlib', '--bound 32 max-paths={20,100,300}', 'unknown')],
    'libext2fs': [
        Run('libext2fs', f'--seed {IMAGE} max-paths={{5,30,100}}', 'unknown'),
        Run('libext2fs', 'max-paths={10,60,80}', 'unknown')],
}


def call(*command):
    environment = dict(os.environ, ASAN_OPTIONS='handle_abort=1')
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                          errors='replace', env=environment, check=False)


def require(condition, complaint, result):
    if not condition:
        sys.exit(f'{" ".join(result.args)}: {complaint}\n{result.stdout}')


def make_image(program):
    tool = shutil.which('mke2fs', path=os.environ['PATH'] + ':/usr/sbin:/sbin')
    if not tool:
        print('mke2fs is not installed')
        sys.exit(77)
    with open(IMAGE, 'wb') as image:
        image.truncate(65536)
    # Whatever mke2fs would draw at random, or from the clock, is fixed.
    uuid = '01234567-89ab-cdef-0123-456789abcdef'
    os.environ['E2FSPROGS_FAKE_TIME'] = '1000000000'
    made = call(tool, '-qF', '-t', 'ext2', '-b', '1024', '-N', '16', '-U', uuid,
                '-E', f'hash_seed={uuid}', IMAGE)
    del os.environ['E2FSPROGS_FAKE_TIME']
    require(made.returncode == 0, 'failed', made)
    mounted = call(program, '--replay', IMAGE)
    require(mounted.stdout == 'returned 0\n', 'the image is refused', mounted)


def confirm(program, replay, symptom, size):
    if os.path.exists(program + '-sanitized'):
        crashed = call(program + '-sanitized', *replay)
        require(crashed.returncode and re.search(symptom, crashed.stdout), f'no {symptom}', crashed)
    else:
        print('  not confirmed: the compiler has no AddressSanitizer')
    if os.path.exists(program + '-corrected'):
        survived = call(program + '-corrected', *replay)
        require(survived.returncode == 0, 'the corrected version fails too', survived)
    if program.endswith('dhcp') and size != 'small' and shutil.which('valgrind'):
        watched = call('valgrind', '-q', '--read-inline-info=no', program, *replay)
        require(re.search(r'(?s)Invalid read.*after a block of size 548', watched.stdout),
                'valgrind sees nothing', watched)


def check(folder, run, size):
    program = os.path.join(folder, run.program)
    arguments = re.sub(r'{(.*?)}', lambda values: values[1].split(',')[SIZES.index(size)],
                       run.arguments).split()
    result = call(program, *arguments, '--save', '.', 'max-time=unlimited', 'coverage=on')
    print(run.program, *arguments)
    for line in re.findall(r'^(?:fault \d+|\w+) after .*|covered: .*', result.stdout, re.M):
        print(' ', line, flush=True)
    require(result.returncode == STATUSES[run.verdict], f'not {run.verdict}', result)
    require(IMAGE in arguments or 'covered: ' in result.stdout, 'no coverage', result)
    faults = re.findall(r'^fault (\d+) after \S+ s: (.*)', result.stdout, re.M)
    require(len(faults) == len(run.faults), f'not {len(run.faults)} faults', result)
    bound = arguments[:2] if arguments[:1] == ['--bound'] else []
    for start, symptom in run.faults.items():
        numbers = [number for number, text in faults if text.startswith(start)]
        require(numbers, f'no {start}', result)
        confirm(program, [*bound, '--replay', f'fault-{numbers[0]}.ktest'], symptom, size)


def main(folder, study, size):
    folder = os.path.abspath(folder)
    os.environ.pop('SYMEXE_OPTIONS', None)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for run in STUDIES[study]:
            if IMAGE in run.arguments:
                make_image(os.path.join(folder, run.program))
            check(folder, run, size)


if __name__ == '__main__':
    main(*sys.argv[1:])
