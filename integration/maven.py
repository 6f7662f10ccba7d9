"""Jars from Maven's repository, kept in .tools."""

import shutil
import subprocess
from pathlib import Path

from harness import ROOT, leave_out


def maven_jar(coordinates: str) -> Path:
    """The jar of GROUP:ARTIFACT:VERSION."""
    _, artifact, version = coordinates.split(":")
    jar = ROOT / ".tools" / "jars" / f"{artifact}-{version}.jar"
    if not shutil.which("java") or not (jar.exists() or shutil.which("mvn")):
        leave_out("Java and Maven")
    if not jar.exists():
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy"
        argv = ["mvn", "--quiet", "--batch-mode", goal, f"-Dartifact={coordinates}", f"-DoutputDirectory={jar.parent}"]
        subprocess.run(argv, check=True)
    return jar
