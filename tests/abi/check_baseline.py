"""Everything in the stored baseline is still there, and unchanged."""
import binary_interface
import names
from driver import BUILD, main, test
from product import LIBRARIES, NAMES_BASELINE, SHARED_LIBRARIES, baseline_of, current_names


@test(*[(name,) for name in SHARED_LIBRARIES])
def old_hosts_can_use(name):
    place, headers, _ = LIBRARIES[name]
    problems = binary_interface.breaks(baseline_of(name), BUILD / place, headers)
    assert not problems, "\n".join(problems)


@test(*[(name,) for name in SHARED_LIBRARIES])
def no_path_is_in_the_baseline_of(name):
    assert "path=" not in baseline_of(name).read_text()


@test()
def frozen_names_remain():
    problems = names.breaks(NAMES_BASELINE, current_names(BUILD))
    assert not problems, problems


main()
