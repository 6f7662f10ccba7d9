"""`flightd shred` on a lake in a real S3 server."""

import shutil

import pyarrow as pa
import pytest

from bench.seaweed import SECRET, Seaweed, s3_section
from harness import FULL, ROOT, leave_out
from lakes import configured, failure, rows, write
from shredding import TEXT_MAP, shred

LAKE = "s3://bucket/lake"


@pytest.mark.skipif(not FULL, reason="part of the long form")
def test_a_table_in_a_bucket_appears_with_its_last_write(tmp_path, serve):
    program = shutil.which("weed", path=ROOT / ".tools/bin") or shutil.which("weed")
    with Seaweed(program or leave_out("SeaweedFS (make tools)")) as seaweed:
        seaweed.files.create_dir("bucket")
        flags = configured(tmp_path, s3_section(seaweed.endpoint, SECRET))

        def add(k):
            write(tmp_path / f"{k}/source/k={k}/a.parquet", {"tags": pa.array([[("a", str(k))]] * 2, TEXT_MAP)})
            seaweed.upload(tmp_path / str(k), "bucket/lake")

        add(1)
        server = serve(LAKE, *flags, "--metadata-ttl", "0s")
        assert "--format paimon" in shred(LAKE, "source", "t", *flags, "--column=tags", "--format=parquet", fails=True)
        shred(LAKE, "source", "t", *flags, "--column=tags")
        assert "never overwrites" in shred(LAKE, "source", "t", *flags, "--column=tags", fails=True)

        seaweed.files.delete_dir("bucket/lake/t/schema")  # as a run leaves it that is killed at the last moment
        assert "holds no Parquet files" in failure(server, "from t")
        shred(LAKE, "source", "t", *flags, "--column=tags")
        add(2)
        shred(LAKE, "source", "t", *flags, "--update")
        assert rows(server, "select k, tags['a'] from t") == [(1, "1"), (1, "1"), (2, "2"), (2, "2")]
