"""Makes inputs, and shows what the camera operator makes of them."""

import io
import json
import subprocess

from driver import Running, json_lines, vigil, wait_for
from PIL import Image

MEASURES = {
    "width int": "frame_width(frame)",
    "height int": "frame_height(frame)",
    "type text": "blob_type(frame)",
    "bytes int": "blob_length(frame)",
    "pixels text": "blob_hash(thumbnail(frame, 32))",
}


def ffmpeg(path, *options, seconds=1, size="160x96", rate=10):
    """A moving test pattern."""
    pattern = f"testsrc2=size={size}:rate={rate}:duration={seconds}"
    command = ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", pattern, *options, "-threads", "1"]
    subprocess.run([*command, path], check=True)
    return path


def jpeg(number=0, size=(64, 48), taken=None):
    """Each number gives another picture."""
    picture = Image.new("RGB", size, (number * 37 % 256, number // 7 % 256, 90))
    picture.paste((255, 255, 255), (number % 50, 8, number % 50 + 12, 30))
    exif = Image.Exif()
    if taken:
        exif[0x8769] = {0x9003: taken}
    encoded = io.BytesIO()
    picture.save(encoded, "JPEG", exif=exif)
    return encoded.getvalue()


def config(folder, *cameras, measures=MEASURES, **more_stages):
    """Prints the frames and events of each camera, which is a source or a map of options."""
    stages = {}
    for index, camera in enumerate(cameras):
        options = camera if isinstance(camera, dict) else {"source": camera}
        stages[f"camera{index}"] = {"operator": "camera", **options}
    names = list(stages)
    stages["map"] = {"from": names, "fields": measures}
    stages["print"] = {"from": ["map", *(f"{name}.events" for name in names)], "format": "json"}
    path = folder / "probe.yaml"
    path.write_text(json.dumps({"stages": stages | more_stages}, default=str))
    return path


def frames(folder, source, *arguments, **options):
    """Runs a source to its end."""
    path = config(folder, {"source": source, **options})
    return json_lines(vigil("run", path, *arguments).stdout)


def failure(folder, source, status=1, env=None, **options):
    """What is said of a source that fails."""
    path = config(folder, {"source": source, **options})
    return vigil("run", path, status=status, env=env).stderr


def column(rows, name):
    return [row[name] for row in rows]


class Watching(Running):
    """Live cameras in the background."""

    def __init__(self, folder, *cameras, env=None, threads=2, **stages):
        super().__init__("run", config(folder, *cameras, **stages), "--threads", threads, env=env)

    def frames(self, camera=None):
        rows = (row for row in self.events() if "number" in row)
        return [row for row in rows if camera in (None, row["camera"])]

    def health(self, camera=None):
        rows = (row for row in self.events() if "event" in row)
        return [row["event"] for row in rows if camera in (None, row["camera"])]

    def wait_for_frames(self, count, camera=None):
        """Waits for this many more, and returns all."""
        wanted = len(self.frames(camera)) + count
        wait_for(lambda: len(self.frames(camera)) >= wanted)
        return self.frames(camera)

    def wait_for_health(self, *events, camera=None):
        """Waits until these are the latest events."""
        wait_for(lambda: tuple(self.health(camera)[-len(events) :]) == events)
