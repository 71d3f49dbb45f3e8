"""Writes small ONNX models with the shapes of users' real ones, straight in protobuf."""

import struct

FLOAT, UINT8 = 1, 2


def varint(number):
    return bytes([number & 127 | 128]) + varint(number >> 7) if number > 127 else bytes([number])


def field(tag, value):
    if isinstance(value, int):
        return varint(tag << 3) + varint(value)
    data = value.encode() if isinstance(value, str) else value
    return varint(tag << 3 | 2) + varint(len(data)) + data


def declaration(name, shape, element=FLOAT):
    sizes = b"".join(field(1, field(1 if isinstance(size, int) else 2, size)) for size in shape)
    return field(1, name) + field(2, field(1, field(1, element) + field(2, sizes)))


def node(operator, source, result):
    return field(1, field(1, source) + field(2, result) + field(4, operator))


def save(path, body, takes, gives, element=FLOAT, **metadata):
    ends = field(11, declaration("in", takes, element)) + field(12, declaration("out", gives))
    notes = b"".join(field(14, field(1, key) + field(2, text)) for key, text in metadata.items())
    graph = field(7, body + field(2, "tiny") + ends)
    path.write_bytes(field(1, 8) + field(8, field(2, 17)) + graph + notes)
    return path


def constant(path, takes, gives, rows, element=FLOAT, **metadata):
    """A model that always gives these rows."""
    values = [value for row in rows for value in row]
    tensor = b"".join(field(1, size) for size in gives) + field(2, FLOAT) + field(8, "values")
    tensor += field(9, struct.pack(f"<{len(values)}f", *values))
    body = node("Identity", "values", "out") + field(5, tensor)
    return save(path, body, takes, gives, element, **metadata)


def mean_colour(path):
    """A classifier whose three scores are the means of its input's planes."""
    body = node("GlobalAveragePool", "in", "means") + node("Flatten", "means", "out")
    return save(path, body, ["N", 3, 32, 32], ["N", 3])
