"""Runs the programs in jdbc/ with Apache's Flight SQL JDBC driver."""

import os
import subprocess

from harness import ROOT
from maven import maven_jar

DRIVERS = ("18.3.0", "17.0.0")


def run_java(program: str, driver: str, *arguments: str) -> str:
    """What a program prints, with one of DRIVERS."""
    jar = maven_jar(f"org.apache.arrow:flight-sql-jdbc-driver:{driver}")
    options = [
        "--add-opens=java.base/java.nio=ALL-UNNAMED",
        "-Duser.timezone=UTC",
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
    ]
    command = ["java", *options, "-cp", str(jar), str(ROOT / "integration/jdbc" / program), *arguments]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"LC_ALL": "C.UTF-8"}, timeout=600)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout
