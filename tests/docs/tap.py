"""Reports checks that each give a list of problems."""
import sys


def report(problems_by_title):
    """Returns whether any failed."""
    print(f"1..{len(problems_by_title)}")
    for number, (title, problems) in enumerate(problems_by_title.items(), 1):
        print(f"{'not ok' if problems else 'ok'} {number} - {title}")
        for problem in problems:
            print(problem, file=sys.stderr)
    return any(problems_by_title.values())
