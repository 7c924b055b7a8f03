"""Ways to spoil an output file, for the commands that read one."""

import os

import h5py

NAME = "sector/x_m"


def edit(change):
    def spoil(path):
        with h5py.File(path, "r+") as file:
            change(file, path)

    return spoil


def replace(make, name=NAME):
    """`make` gets the file, the name and the old values, and makes the new object."""

    def change(file, path):
        values, texts = file[name][()], {key: file[name].attrs[key] for key in ("units", "long_name")}
        del file[name]
        make(file, name, values)
        if isinstance(file.get(name, getlink=True), h5py.HardLink):
            file[name].attrs.update(texts)

    return edit(change)


def rewrite(convert, name=NAME):
    return replace(lambda file, name, values: file.__setitem__(name, convert(values)), name)


def declare(**options):
    return replace(lambda file, name, _: file.create_dataset(name, dtype="f4", **options))


def cut(length):
    return lambda path: os.truncate(path, length(path.stat().st_size))


def write_foreign(path):
    with h5py.File(path, "w") as file:
        file["x"] = [1]


def pipe_beside(file):
    path = f"{file.filename}.pipe"
    os.mkfifo(path)
    return path


def link_to_pipe(file, name, _):
    file[name] = h5py.ExternalLink(pipe_beside(file), "/x")


def store_in_pipe(file, name, values):
    file.create_dataset(name, values.shape, "f4", external=[(pipe_beside(file), 0, 100)])


def map_to_another_file(file, name, values):
    layout = h5py.VirtualLayout(values.shape, "f4")
    layout[:] = h5py.VirtualSource("absent.h5", "x", values.shape)
    file.create_virtual_dataset(name, layout)


def damage_config(offset):
    """The config's length stands in the 8 bytes before it, and has no checksum."""

    def spoil(path):
        data = bytearray(path.read_bytes())
        data[data.index(b"seed = ") + offset] = 255
        path.write_bytes(data)

    return spoil


SPOILERS = {
    "absent": lambda path: path.unlink(),
    "folder": lambda path: (path.unlink(), path.mkdir()),
    "pipe": lambda path: (path.unlink(), os.mkfifo(path)),
    "empty": cut(lambda size: 0),
    "text": lambda path: path.write_text("drops = 1;"),
    "signature alone": cut(lambda size: 8),
    "half": cut(lambda size: size // 2),
    "a byte short": cut(lambda size: size - 1),
    "foreign": write_foreign,
    "newer": edit(lambda file, _: file.attrs.modify("format_version", 99)),
    "version in words": edit(lambda file, _: file.attrs.create("format_version", "one")),
    "link to a pipe": replace(link_to_pipe),
    "link to nothing": rewrite(lambda _: h5py.SoftLink("/absent")),
    "link to itself": rewrite(lambda _: h5py.SoftLink("/" + NAME)),
    "values in a pipe": replace(store_in_pipe),
    "values in another file": replace(map_to_another_file),
    "huge": declare(shape=(2**50,)),
    "huge and compressed": declare(shape=(2**50,), chunks=(1024,), compression="gzip"),
    "2^64 values": declare(shape=(2**32, 2**32), chunks=(8, 8)),
    "records": rewrite(lambda values: values.astype([("a", "f4")])),
    "config longer": damage_config(-8),
    "config far longer": damage_config(-5),
}
