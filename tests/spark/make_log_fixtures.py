"""make_log_fixtures.py RUN: turns the output of logged_job.py into fixtures/logs, less machine details."""

import gzip
import json
import re
import sys
from pathlib import Path

from pyspark.java_gateway import launch_gateway

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures/logs"
CODECS = {"zstd": "ZStd", "lz4": "LZ4", "snappy": "Snappy", "lzf": "LZF"}
run = Path(sys.argv[1]).resolve()
jvm = launch_gateway().jvm


def codec(name):
    conf = jvm.org.apache.spark.SparkConf().set("spark.io.compression.zstd.level", "19")
    return getattr(jvm.org.apache.spark.io, f"{CODECS[name]}CompressionCodec")(conf)


def anonymous(text):
    for path, stand_in in ((run, "/lake"), (Path(__file__).resolve().parent, "/jobs"), (sys.prefix, "/env")):
        text = text.replace(str(path), stand_in)
    return re.sub(r"\b\d+\.\d+\.\d+\.\d+\b", "127.0.0.1", text)


def events():
    (part,) = run.glob("logs/*/events_*")
    stream = codec(part.suffix[1:]).compressedInputStream(jvm.java.io.FileInputStream(str(part)))
    for line in anonymous(stream.readAllBytes().decode()).splitlines():
        event = json.loads(line)
        for key in ("Spark Properties", "Properties"):
            if key in event:
                event[key] = {k: v for k, v in event[key].items() if "JavaOptions" not in k}
        for key in ("JVM Information", "Hadoop Properties", "System Properties", "Classpath Entries", "User"):
            event.pop(key, None)
        if "Task Executor Metrics" in event:
            event["Task Executor Metrics"] = {}
        yield event


def lines(events):
    return "".join(json.dumps(event, separators=(",", ":")) + "\n" for event in events).encode()


def write(name, content):
    (FIXTURES / name).parent.mkdir(parents=True, exist_ok=True)
    (FIXTURES / name).write_bytes(content)


def write_packed(name, content, kind):
    out = codec(kind).compressedOutputStream(jvm.java.io.FileOutputStream(str(FIXTURES / f"{name}.{kind}")))
    out.write(bytearray(content))
    out.close()


log = list(events())
answers = json.loads(anonymous((run / "rest.json").read_text()))
write("shop/rest.json.gz", gzip.compress(json.dumps(answers, indent=2).encode(), mtime=0))
for name in ("describe.txt", "cost.txt"):
    write(f"shop/{name}", anonymous((run / name).read_text()).encode())
write_packed("shop/eventlog", lines(log), "zstd")

# One query, with one task of each stage, in every form.
answer = next(answer for answer in answers if answer["description"] == "product")
own = [i for i, event in enumerate(log) if event.get("executionId") == answer["id"]]
query = [event for event in log[own[0] : own[-1] + 1] if event.get("Task Info", {}).get("Index", 0) == 0]
plans = [event for event in query if "sparkPlanInfo" in event]
unread = ("SparkListenerStageSubmitted", "SparkListenerTaskStart", "SparkListenerJobStart")
small = lines(
    [log[0], *(event for event in query if event["Event"] not in unread and event not in plans[1:-1])]
)
write("product/eventlog", small)
write("product/rest.json", json.dumps([answer], indent=2).encode())
write("product/plan-info.json", json.dumps(plans[-1]["sparkPlanInfo"], indent=1).encode())
for name in CODECS:
    write_packed("product/eventlog", small, name)
write("product/eventlog.gz", gzip.compress(small, mtime=0))
