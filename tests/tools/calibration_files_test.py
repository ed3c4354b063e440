"""Other programs' calibrations give the same rig, and depth and clouds follow from one."""

import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from boards import DISTORTIONS, MATRICES, ROTATION, SIZE, TRANSLATION

(K1, K2), (D1, D2) = MATRICES, DISTORTIONS
R1, R2, P1, P2 = cv2.stereoRectify(K1, D1, K2, D2, SIZE, ROTATION, TRANSLATION)[:4]


def flat(values, between=", "):
    return between.join(map(repr, np.ravel(values).astype(float).tolist()))


def opencv(path, **values):
    storage = cv2.FileStorage(path, cv2.FILE_STORAGE_WRITE)
    for name, value in values.items():
        storage.write(name, value)
    storage.release()
    return path


def write(path, text):
    Path(path).write_text(text)
    return path


def opencv_sample():
    return [
        opencv("in.yml", M1=K1, D1=np.r_[D1, np.zeros(9)], M2=K2, D2=D2),
        opencv("ex.yml", R=ROTATION, T=TRANSLATION, R1=R1, R2=R2, P1=P1, P2=P2),
    ]


def opencv_xml():
    lenses = {"cameraMatrixL": K1, "distL": D1, "cameraMatrixR": K2, "distR": D2}
    pose = {"R": cv2.Rodrigues(ROTATION)[0], "T": TRANSLATION}
    return [opencv("s.xml", **lenses, **pose, image_width=400, image_height=300)]


def ros():
    def camera(name, *matrices):
        keys = "camera_matrix distortion_coefficients rectification_matrix projection_matrix"
        text = "image_width: 400\nimage_height: 300\ndistortion_model: plumb_bob\n"
        for key, matrix in zip(keys.split(), map(np.atleast_2d, matrices), strict=True):
            text += f"{key}:\n  rows: {len(matrix)}\n  cols: {matrix.shape[1]}\n"
            text += f"  data: [{flat(matrix)}]\n"
        return write(name, text)

    return [camera("right.yaml", K2, D2, R2, P2), camera("left.yaml", K1, D1, R1, P1)]


def kalibr(model="radtan"):
    text = ""
    for i, (k, d) in enumerate(zip(MATRICES, DISTORTIONS, strict=True)):
        text += f"cam{i}:\n  camera_model: pinhole\n  distortion_model: {model}\n"
        text += f"  distortion_coeffs: [{flat(d[:4])}]\n  resolution: [400, 300]\n"
        text += f"  intrinsics: [{flat(k[[0, 1, 0, 1], [0, 1, 2, 2]])}]\n"
    rows = [*np.c_[ROTATION, TRANSLATION], [0, 0, 0, 1]]
    text += "  T_cn_cnm1:\n" + "".join(f"  - [{flat(row)}]\n" for row in rows)
    return [write("camchain.yaml", text)]


def projection(camera):
    return [700, 0, 80, 700 * (0, -0.54, 0.06, -0.47)[camera], 0, 700, 48, 0, 0, 0, 1, 0]


def kitti_raw():
    """The colour cameras' poses are from the first grey one."""
    turn, shift = cv2.Rodrigues(np.array([0.01, 0.02, 0]))[0], np.array([0.06, 0, 0.001])
    colour = [(K1, D1, turn, shift), (K2, D2, ROTATION @ turn, ROTATION @ shift + TRANSLATION)]
    text = "calib_time: 09-Jan-2012 13:57:47\ncorner_dist: 9.950000e-02\n"
    for i in range(4):
        values = [SIZE, *colour[i % 2], (160, 96), projection(i)]
        for key, value in zip("S K D R T S_rect P_rect".split(), values, strict=True):
            text += f"{key}_0{i}: {flat(value, ' ')}\n"
    return [write("calib_cam_to_cam.txt", text)]


def kitti_odometry():
    return [write("calib.txt", "".join(f"P{i}: {flat(projection(i), ' ')}\n" for i in range(4)))]


def kitti_rows():
    return [write("calib.txt", "\n".join(flat(projection(i), " ") for i in range(2)))]


def middlebury():
    cameras = "cam0=[700 0 80; 0 700 48; 0 0 1]\ncam1=[700 0 83; 0 700 48; 0 0 1]\n"
    return [write("calib.txt", cameras + "doffs=3\nbaseline=193.5\nwidth=160\nheight=96\n")]


def converted(cellmat, files, flags=""):
    cellmat(f"calibrate --from {' '.join(files)} -o rig.json {flags}")
    return json.loads(Path("rig.json").read_text())


@pytest.mark.parametrize("files", [opencv_sample, opencv_xml, ros, kalibr, kitti_raw])
def test_each_format_gives_the_raw_cameras_however_it_is_saved(cellmat, files):
    names = files()
    rig = converted(cellmat, names, "--size 400x300")
    for camera, k, d in zip((rig["left"], rig["right"]), MATRICES, DISTORTIONS, strict=True):
        assert [camera[key] for key in ("fx", "fy", "cx", "cy")] == list(
            k[[0, 1, 0, 1], [0, 1, 2, 2]]
        )
        assert (camera["lens"], camera["distortion"]) == ("pinhole", list(d))
    assert rig["rotation"] == pytest.approx(ROTATION.ravel(), abs=1e-9)
    assert rig["translation"] == pytest.approx(TRANSLATION, abs=1e-9)
    if files in (opencv_sample, ros):
        assert rig["rectified"]["rotation"] == pytest.approx(R1.ravel())
        assert [rig["rectified"][key] for key in ("focal", "cx", "cy")] == list(P1.flat[[0, 2, 6]])
    for name in map(Path, names):
        name.write_bytes(b"\xef\xbb\xbf" + name.read_bytes().replace(b"\n", b"\r\n"))
    assert converted(cellmat, names, "--size 400x300") == rig


def test_what_a_file_leaves_open_is_asked_for(cellmat):
    assert converted(cellmat, kalibr("equidistant"))["right"]["lens"] == "fisheye"
    assert converted(cellmat, kitti_raw(), "--cameras 0,1")["translation"][0] == -0.54
    name = opencv("s.json", K1=K1, D1=D1[:4], K2=K2, D2=D2[:4], R=ROTATION, T=TRANSLATION * 1000)
    cellmat.refuses(f"calibrate --from {name} -o rig.json", "--lens")
    cellmat.refuses(f"calibrate --from {name} -o rig.json --lens fisheye", "--unit")
    rig = converted(cellmat, [name], "--lens fisheye --unit 0.001")
    assert rig["left"]["lens"] == "fisheye" and rig["translation"] == pytest.approx(TRANSLATION)


def test_what_is_no_pair_of_cameras_is_refused(cellmat):
    def refuses(files, cause, flags=""):
        cellmat.refuses(f"calibrate --from {' '.join(files)} -o rig.json {flags}", cause)

    refuses(ros()[:1], "ROS has a file for each camera")
    refuses(ros()[1:] * 2, "hold no baseline")
    refuses(opencv_sample()[:1], "name the file of extrinsics too")
    refuses(kalibr("fov"), "the distortion model 'fov'")
    refuses(kalibr(), "exchange the two", "--cameras 1,0")
    refuses(kalibr(), "--unit has no effect", "--unit 1")
    refuses([write("a.txt", Path(*middlebury()).read_text().replace(".", ","))], "'193,5'")
    refuses([write("a.yml", "cam0: [1, 2\n")], "line 2")
    refuses([write("a.yml", "a: &a [*a, *a]\n")], "it is no calibration")
    refuses([write("a.xml", Path(*opencv_xml()).read_text()[:300])], "XML is damaged")
    assert not Path("rig.json").exists()


@pytest.fixture
def wall():
    """At a disparity of 7."""
    noise = np.random.default_rng(1).integers(0, 256, (48, 84, 3), np.uint8)
    world = cv2.resize(noise, (167, 96))
    cv2.imwrite("l.png", world[:, :160])
    right = world[:, 7:].copy()
    right[10:40, 20:60] = world[50:80, 100:140]  # Nothing matches here.
    cv2.imwrite("r.png", right)
    return world[:, :160]


@pytest.mark.parametrize(
    "files, metres",
    [(kitti_raw, 53), (kitti_odometry, 53), (kitti_rows, 54), (middlebury, 13.545)],
)
def test_rectified_formats_give_depth_directly(cellmat, wall, files, metres):
    cellmat(f"stereo l.png r.png --calibration {files()[0]} --depth-map mm.png --rectified v.png")
    assert np.median(cv2.imread("mm.png", cv2.IMREAD_UNCHANGED)) == metres * 1000
    assert (cv2.imread("v.png") == wall).all()


def test_a_baseline_in_millimetres_is_refused_for_a_depth_map(cellmat, wall):
    match = "stereo l.png r.png --focal 160 --baseline 120 --depth-map mm.png"
    cellmat.refuses(match, "give the baseline in metres")


def test_a_cloud_has_the_colours_of_the_pixels_with_a_depth(cellmat, wall):
    match = f"stereo l.png r.png --calibration {middlebury()[0]} --min-confidence 0.9 "
    cellmat(match + "--depth-map m.pfm --cloud c.ply --confidence trust.png")
    depth = cv2.imread("m.pfm", cv2.IMREAD_UNCHANGED)
    y, x = np.nonzero(~np.isnan(depth))
    assert np.array_equal(
        np.isnan(depth), cv2.imread("trust.png", cv2.IMREAD_UNCHANGED) < 0.9 * 255
    )
    assert 0.7 < len(x) / depth.size < 0.97
    body = Path("c.ply").read_bytes().split(b"end_header\n")[1]
    cloud = np.frombuffer(body, [("place", "<f4", 3), ("colour", "u1", 3)])
    assert np.allclose(cloud["place"], np.c_[x - 80, y - 48, x * 0 + 700] * depth[y, x, None] / 700)
    assert (cloud["colour"] == wall[y, x, ::-1]).all()

    cellmat(match + "--depth-map cm.png --depth-unit 0.01 --max-depth 20")
    assert np.median(cv2.imread("cm.png", cv2.IMREAD_UNCHANGED)) == pytest.approx(1354.5, abs=0.5)
    cellmat(match + "-o c.ply --max-depth 13")
    assert b"element vertex %d\n" % (depth <= 13).sum() in Path("c.ply").read_bytes()


def test_depths_flags_are_refused_where_they_do_nothing(cellmat, wall):
    plain = "stereo l.png r.png -o d.png "
    cellmat.refuses(plain + "--depth-map mm.png", "needs --calibration")
    cellmat.refuses(plain + "--rectified v.png", "without --calibration")
    cellmat.refuses(plain + f"--calibration {kalibr()[0]}", "the calibration is for 400x300")
    match = plain + f"--calibration {middlebury()[0]} "
    cellmat.refuses(match + "--max-depth 3", "--max-depth has no effect")
    cellmat.refuses(match + "--depth-map m.pfm --depth-unit 1", "--depth-unit has no effect")
    cellmat.refuses(match + "--cloud c.ply --focal 5", "--focal has no effect")
