"""Everything in each release's baseline is still there, and unchanged."""
import itertools

import binary_interface
import names
from driver import BUILD, main, test
from product import LIBRARIES, SHARED_LIBRARIES, baseline_of, current_names, names_of, releases

STORED = list(itertools.product(releases(), SHARED_LIBRARIES))


@test()
def the_first_release_has_a_baseline():
    assert any(release.endswith(".0") for release in releases())


@test(*STORED)
def old_hosts_can_use(release, name):
    place, headers, _ = LIBRARIES[name]
    problems = binary_interface.breaks(baseline_of(release, name), BUILD / place, headers)
    assert not problems, "\n".join(problems)


@test(*STORED)
def no_path_is_in_the_baseline_of(release, name):
    assert "path=" not in baseline_of(release, name).read_text()


@test()
def frozen_names_remain():
    now = current_names(BUILD)
    problems = [problem for release in releases()
                for problem in names.breaks(names_of(release), now)]
    assert not problems, problems


main()
