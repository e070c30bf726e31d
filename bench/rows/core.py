"""Resampling, the Lab shift and orientation."""

from gpu_peers import Row, cv_cuda, npp, npp_function, plane, size


def lanczos(cv, x, width, height, **options):
    return cv.hq_resize(x, (height, width), antialias=True, interpolation=cv.Interp.LANCZOS, **options)


def resize(width, height, **options):
    return Row(f"Lanczos3 to {width}x{height}", f"resize={width}x", [cv_cuda(lambda cv, x: lanczos(cv, x, width, height), **options)])


def in_linear_light(cv, x):
    light = lanczos(cv, cv.gamma_contrast(cv.convertto(x, cv.Type.F32, 1 / 255), 2.2), 1500, 1000)
    return cv.convertto(cv.gamma_contrast(light, 1 / 2.2), cv.Type.U8, 255)


def lab_and_back(source, spare, out):
    npp_function("BGRToLab_8u_C3R")(*plane(source), *plane(spare), size(source))
    npp_function("LabToBGR_8u_C3R")(*plane(spare), *plane(out), size(source))


def transpose(source, _, out):
    npp_function("Transpose_8u_C3R")(*plane(source), *plane(out), size(source))


ROWS = [
    resize(1500, 1000),
    resize(1601, 1067),
    resize(384, 256),
    # CV-CUDA faults on a whole batch of this size.
    resize(7500, 5000, parts=8),
    Row("Cover 1000x1000", "cover=1000x1000", [cv_cuda(lambda cv, x: lanczos(cv, x, 1000, 1000, roi=(0, 1000, 4000, 5000)))]),
    Row("Stretch to 1500x1500", "stretch=1500x1500", [cv_cuda(lambda cv, x: lanczos(cv, x, 1500, 1500))]),
    # CV-CUDA has a plain power, and not sRGB's curve.
    Row("Lanczos3 to 1500x1000, linear light", "resize=1500x", [cv_cuda(in_linear_light, parts=2)], ("--linear",)),
    # NPP has no shift, and rounds Lab to 8 bits. A shift too small to see runs all of our instructions.
    Row("Lab shift", "lab-shift=0.01,0.01,0.01", [npp(lab_and_back, limit=2.5)]),
    Row("Quarter turn", "orient=6", [npp(transpose, (6000, 4000, 3), limit=0, align=lambda image: image[:, ::-1])]),
]
