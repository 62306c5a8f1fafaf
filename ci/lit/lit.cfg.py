"""The configuration of every lit suite.

RUN lines are bash, with the project's tools and LLVM's on PATH. `exits N COMMAND...` requires an
exact exit code. Folders named Inputs and GoogleTest sources (*Test.cpp) are not tests.
A path such as %t comes in quotes if it needs them, so a test must not put it in quotes of its own.
`REQUIRES: llvm-22` or `llvm-19` marks a test of IR that the other version does not have. It is no
part of that version's suite, so a test that is skipped always means a missing tool.
"""

import os
import re
import shlex
import sys
from pathlib import Path

import lit.formats

config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".ll", ".c", ".cpp", ".test"]
config.excludes = ["Inputs"] + [
    path.name for path in Path(config.test_source_root).rglob("*Test.cpp")
]
other_version = re.compile(rf"REQUIRES:.*\bllvm-(?!{config.llvm_version})".encode())
config.excludes += [
    path.name
    for suffix in config.suffixes
    for path in Path(config.test_source_root).rglob("*" + suffix)
    if other_version.search(path.read_bytes())
]
config.available_features.add("llvm-" + config.llvm_version)

config.environment["PATH"] = os.pathsep.join(
    [
        config.build_root + "/bin",
        config.llvm_bin,
        config.source_root + "/ci/lit/bin",
        config.environment["PATH"],
    ]
)
# C-Vise takes a minute for each finding.
config.environment["RMSTRUCT_CVISE"] = ""

paths = [pair.split("=", 1) for pair in config.own_substitutions.split(";") if pair] + [
    ("%plugin", config.build_root + "/lib/RmStruct.so"),
    ("%corpus", config.source_root + "/corpus"),
    ("%build", config.build_root),
    ("%lit", os.path.abspath(sys.argv[0])),
]
config.substitutions += [(key, shlex.quote(path)) for key, path in paths]
# lit itself replaces these after the above, and without quotes.
if any(shlex.quote(root) != root for root in (config.test_source_root, config.test_exec_root)):
    config.substitutions += [(key, f"'{key}'") for key in ("%s", "%S", "%p", "%t")]
config.substitutions.append(("%{llvm}", config.llvm_version))
