"""Resampling, the Lab shift and orientation."""

from gpu_peers import Row, cv_cuda, npp, npp_function, plane, size


def resize(width, height):
    lanczos = cv_cuda(lambda cv, x: cv.hq_resize(x, (height, width), antialias=True, interpolation=cv.Interp.LANCZOS))
    return Row(f"Lanczos3 to {width}x{height}", f"resize={width}x", [lanczos])


def lab_and_back(source, spare, out):
    npp_function("BGRToLab_8u_C3R")(*plane(source), *plane(spare), size(source))
    npp_function("LabToBGR_8u_C3R")(*plane(spare), *plane(out), size(source))


def transpose(source, _, out):
    npp_function("Transpose_8u_C3R")(*plane(source), *plane(out), size(source))


ROWS = [
    resize(1500, 1000),
    resize(1601, 1067),
    resize(384, 256),
    # NPP has no shift, and rounds Lab to 8 bits. A shift too small to see runs all of our instructions.
    Row("Lab shift", "lab-shift=0.01,0.01,0.01", [npp(lab_and_back, limit=2.5)]),
    Row("Quarter turn", "orient=6", [npp(transpose, (6000, 4000, 3), limit=0, align=lambda image: image[:, ::-1])]),
]
