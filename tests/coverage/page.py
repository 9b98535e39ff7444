"""symexe report: the page and the SARIF log."""
import html.parser
import json
import os
import unittest
import urllib.parse

from commands import SYMEXE, CommandTest, line_of

HOSTILE = "</title></style><script>alert(1)</script><img src=x>\"' &amp; %s%n {0} \u202e\x1b"
SHOWN = HOSTILE.replace("\u202e", "\\u202e").replace("\x1b", "\\x1b")


class Page(html.parser.HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.text = ""
        self.elements = []
        self.feed(markup)
        self.by_id = {values["id"]: values for _, values in self.elements if "id" in values}

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data


def places(value):
    """Each container in a JSON value, with each of its keys."""
    keys = value if isinstance(value, dict) else range(len(value))
    for key in list(keys):
        yield value, key
        if isinstance(value[key], (dict, list)):
            yield from places(value[key])


class Report(CommandTest):
    def setUp(self):
        super().setUp()
        self.compile("-O0", "-g")
        self.report = self.explore("faulty", status=1)

    def save(self, report):
        (self.out / "report.json").write_text(json.dumps(report))

    def render(self):
        self.call(SYMEXE, "report", "out")
        page = Page((self.out / "report.html").read_text(encoding="utf-8"))
        for tag, values in page.elements:
            self.assertNotIn(tag, ("script", "img", "link", "iframe", "object"))
            self.assertNotIn("src", values)
            if "href" in values:
                self.assertIn(values["href"].removeprefix("#"), page.by_id)
        return page

    def sarif(self):
        log = json.loads((self.out / "report.sarif").read_text(encoding="utf-8"))
        self.assertEqual(log["version"], "2.1.0")
        return log["runs"][0]

    def refuse(self, words, *arguments):
        error = self.call(SYMEXE, "report", *arguments, status=2).stderr
        self.assertEqual(error.count("\n"), 1, error)
        self.assertIn(words, error)
        self.assertFalse((self.out / "report.html").exists())

    def test_shows_the_fault_and_the_coverage(self):
        page = self.render()
        for words in ("refuted", self.report["faults"][0]["message"], "/* the fault */ \u25c0 here",
                      "0000  58 00 00", f"faulty subject.c:{line_of('return field')}",
                      f"{line_of('after the fault')}\u27170", "Coverage over time", "Most forks"):
            self.assertIn(words, page.text)
        for words, style in ("only fork", "ran"), ("after the fault", "missed"), ("stdint", ""):
            self.assertEqual(page.by_id[f"f0-{line_of(words)}"]["class"], style)

    def test_shows_why_a_run_is_unknown(self):
        report = self.explore("sound", "--max-paths", "1", status=3)
        page = self.render()
        self.assertEqual(page.text.count(report["reason"]), 2)
        self.assertEqual(page.by_id[f"f0-{line_of('size > 100')}"]["class"], "partly")
        notes = self.sarif()["invocations"][0]["toolExecutionNotifications"]
        self.assertEqual(notes[0], {"level": "warning", "message": {"text": report["reason"]}})

    def test_opens_with_what_used_up_a_limit(self):
        report = self.explore("sound", "--max-paths", "1", status=3, coverage="off")
        first = report["bottlenecks"][0]
        self.assertEqual((first["function"], first["line"]), ("sound", line_of("for (size_t i")))
        self.assertIn(first["advice"], self.printed)
        first["message"] = HOSTILE
        self.save(report)
        text = self.render().text
        for words in SHOWN, first["advice"], "\u25c0 here":
            self.assertLess(text.index(words), text.index("Not covered"))

    def test_sarif_has_the_line_and_the_stack(self):
        self.render()
        run = self.sarif()
        (result,) = run["results"]
        self.assertEqual(run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"],
                         "out-of-bounds-read")
        line = line_of("the fault")
        row = (self.folder / "subject.c").read_text().splitlines()[line - 1]
        self.assertEqual(result["locations"][0]["physicalLocation"],
                         {"artifactLocation": {"uri": "subject.c", "uriBaseId": "%SRCROOT%"},
                          "region": {"startLine": line, "startColumn": row.index(row.strip()) + 1,
                                     "endLine": line, "endColumn": len(row) + 1}})
        self.assertEqual([frame["location"]["logicalLocations"][0]["name"]
                          for frame in result["stacks"][0]["frames"]], ["field", "faulty"])

    def test_sarif_has_what_github_wants(self):
        fault = self.report["faults"][0]
        fault["stack"].insert(0, {**fault["stack"][0], "function": "at", "file": "/usr/include/v"})
        self.report["faults"].append(fault)
        self.save(self.report)
        self.render()
        run = self.sarif()
        for part in "shortDescription", "fullDescription", "help":
            self.assertTrue(run["tool"]["driver"]["rules"][0][part]["text"])
        first, second = run["results"]
        self.assertEqual(first["locations"][0]["logicalLocations"][0]["name"], "field")
        self.assertEqual([step["location"]["message"]["text"]
                          for step in first["codeFlows"][0]["threadFlows"][0]["locations"]],
                         ["faulty", "field", "at"])
        self.assertNotEqual(first["partialFingerprints"], second["partialFingerprints"])

        source = self.folder / "subject.c"
        source.write_text("\n" + source.read_text())
        for frame in fault["stack"]:
            frame["line"] += 1
        self.save(self.report)
        self.render()
        self.assertEqual(self.sarif()["results"][0]["partialFingerprints"],
                         first["partialFingerprints"])

    def test_finds_sources_that_were_named_from_a_build_folder(self):
        for container, key in places(self.report):
            if key == "file":
                container[key] = "../subject.c"
        for _ in "with coverage", "without":
            self.save(self.report)
            self.assertIn("/* the fault */ \u25c0 here", self.render().text)
            (self.out / "coverage.info").unlink(missing_ok=True)

    def test_every_string_stays_text(self):
        self.report["gaps"] = self.report["assumptions"] = self.report["warnings"] = [""]
        self.report["statistics"][HOSTILE] = 1
        for container, key in places(self.report):
            fixed = key in ("generator", "verdict", "bytes")
            if not fixed and isinstance(container[key], (str, type(None))):
                container[key] = HOSTILE
        self.save(self.report)
        text = self.render().text
        self.assertGreater(text.count(SHOWN), 10)
        self.assertEqual(text.count("alert(1)"), text.count(SHOWN))
        self.assertEqual(self.sarif()["results"][0]["message"]["text"],
                         HOSTILE.replace("{0}", "{{0}}"))

    def test_source_and_its_name_stay_text(self):
        name = "<img src=x> \"'&%s#\u00e9.c"
        source = (self.folder / "subject.c").read_bytes() + b"// \xff" + HOSTILE.encode()
        (self.folder / name).write_bytes(source)
        self.compile("-O0", "-g", source=name)
        self.explore("faulty", status=1)
        text = self.render().text
        self.assertIn("// \\xff" + SHOWN, text)
        self.assertIn(f"field {name}:", text)
        place = self.sarif()["results"][0]["locations"][0]["physicalLocation"]
        self.assertEqual(place["artifactLocation"]["uri"], urllib.parse.quote(name))

    def test_a_long_input_is_folded(self):
        self.report["faults"][0]["inputs"][0].update(size=65537, bytes="00" * 65536 + "3c")
        self.save(self.report)
        self.assertRegex(self.render().text, r"\n\*     the same\n10000  3c +<\n")

    def test_what_is_missing_gets_a_note(self):
        source, trace = self.folder / "subject.c", self.out / "coverage.info"
        os.utime(source, (0, source.stat().st_mtime + 100))
        self.assertIn("has changed since the run", self.render().text)
        source.unlink()
        os.mkfifo(source)
        text = self.render().text
        self.assertIn("subject.c (the source was not found)", text)
        self.assertIn("of subject.c was not found", text)
        trace.write_text(trace.read_text()[:-40])
        self.assertIn("coverage.info is damaged", self.render().text)
        trace.unlink()
        self.assertIn("coverage.info is missing", self.render().text)
        self.call("strip", "subject.so")
        self.explore("faulty", status=1)
        self.assertIn("built with -g", self.render().text)
        self.explore("sound", coverage="off")
        self.assertFalse((self.out / "report.html").exists())
        self.assertIn("Coverage was not measured", self.render().text)

    def test_a_bad_report_is_an_error(self):
        file = self.out / "report.json"
        whole = file.read_text()
        for text in "", whole[:len(whole) // 2], whole + "x", whole + "\0x", "[" * 100000:
            file.write_text(text)
            self.refuse("not valid JSON", "out")
        for change, words in (({"format": 2}, "newer symexe"), ({"format": "1"}, '"format"'),
                              ({"generator": "other"}, "not a report"), ({"paths": -1}, '"paths"'),
                              ({"verdict": "fine"}, '"verdict"'), ({"gaps": [1]}, '"gaps"'),
                              ({"faults": [{}]}, '"function"'), ({"coverage": {}}, '"timeline"')):
            self.save({**self.report, **change})
            self.refuse(words, "out")
        file.rename(self.out / "report.json.partial")
        self.refuse("still going or was killed", "out")
        self.refuse("cannot read nowhere/report.json", "nowhere")
        self.refuse("is empty", "")
        self.refuse("takes the folder")

    def test_the_command_lends_no_cjson_to_the_code_under_test(self):
        (self.folder / "own.c").write_text(
            "const char *cJSON_Version(void) { __builtin_trap(); }\n"
            "int entry(const char *data, unsigned long size) { return *cJSON_Version(); }\n")
        self.compile("-O0", source="own.c")
        self.assertEqual(self.explore("entry", status=1)["faults"][0]["kind"], "trap")


unittest.main()
