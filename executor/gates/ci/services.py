"""Name the servers that a job starts."""

import re
from pathlib import Path

from executor.gates.ci.model import Job, Service
from executor.gates.detect.files import read_text

NAMES = {
    "postgres|postgis|pgvector|timescale": "PostgreSQL",
    "mysql": "MySQL",
    "mariadb": "MariaDB",
    "redis": "Redis",
    "memcached": "Memcached",
    "mongo": "MongoDB",
    "rabbitmq": "RabbitMQ",
    "elasticsearch": "Elasticsearch",
    "mssql": "SQL Server",
    "dind": "Docker",
}
KNOWN = re.compile(rf"(?:{'|'.join(NAMES)})[\w:.-]*")
STARTS = re.compile(
    r"redis-server|docker run .*|docker.compose .*up\b.*|systemctl start .*|service \S+ start"
)


def started_by(job: Job, root: Path) -> list[Service]:
    lines = [line for step in job.steps for line in STARTS.findall(step.script)]
    if any("compose" in line for line in lines):
        files = (read_text(path) for path in sorted(root.glob("*compose.y*ml")))
        lines += (image for text in files for image in re.findall(r"image:.*", text))
    images = [*job.images, *(match[0] for line in lines if (match := KNOWN.search(line)))]
    return [Service(_name(image), image, job.source) for image in images]


def _name(image: str) -> str:
    known = (name for pattern, name in NAMES.items() if re.search(pattern, image))
    return next(known, image.rpartition("/")[2].partition(":")[0])
