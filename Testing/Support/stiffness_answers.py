"""Effective stiffnesses in closed form, and by a direct finite-element solve of the whole
displacement. Scans are [z, y, x], and tensors in the order XX YY ZZ XY YZ XZ."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from bridge import array, image, output, source
from known_answers import Answer
from numpy.typing import NDArray
from paraview import simple
from scipy import ndimage, sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import splu

BOUNDARIES = ["Mixed", "Periodic", "Displacement"]
PAIRS = [(0, 0), (1, 1), (2, 2), (0, 1), (1, 2), (0, 2)]
CORNERS = np.array(list(product((0, 1), repeat=3)))
# The table of Pahr and Zysset: for each shear, the components held on the faces normal to x, y, z.
HELD_IN_SHEAR = {3: ["yz", "xz", "z"], 4: ["x", "xz", "xy"], 5: ["yz", "y", "xy"]}


def isotropic(modulus: float = 1, ratio: float = 0.3) -> NDArray:
    shear = modulus / (2 + 2 * ratio)
    made = shear * np.diag([2.0, 2, 2, 1, 1, 1])
    made[:3, :3] += 2 * shear * ratio / (1 - 2 * ratio)
    return made


def as_tensor(matrix: NDArray) -> NDArray:
    index = np.array([[0, 3, 5], [3, 1, 4], [5, 4, 2]])
    return matrix[index[:, :, None, None], index]


def turned(matrix: NDArray, turn: NDArray) -> NDArray:
    tensor = np.einsum("ia,jb,kc,ld,abcd->ijkl", *[turn] * 4, as_tensor(matrix), optimize=True)
    return np.array([[tensor[row + column] for column in PAIRS] for row in PAIRS])


def backus(moduli: NDArray, ratios: NDArray) -> NDArray:
    """Of equally thick layers, stacked along z."""
    mu = moduli / (2 + 2 * ratios)
    lame = 2 * mu * ratios / (1 - 2 * ratios)
    axial = lame + 2 * mu
    c33, share = 1 / np.mean(1 / axial), np.mean(lame / axial)
    c11 = np.mean(4 * mu * (lame + mu) / axial) + c33 * share**2
    made = np.diag([c11, c11, c33, mu.mean(), *[1 / np.mean(1 / mu)] * 2])
    made[0, 1] = made[1, 0] = c11 - 2 * mu.mean()
    made[2, :2] = made[:2, 2] = c33 * share
    return made


def bulk_and_shear(matrix: NDArray) -> NDArray:
    """Of the nearest isotropic stiffness."""
    bulk = matrix[:3, :3].sum() / 9
    return np.array([bulk, (np.trace(matrix) + np.trace(matrix[3:, 3:]) - 3 * bulk) / 10])


def eshelby(fraction: float, inclusion: NDArray, matrix: NDArray) -> NDArray:
    """The bulk and shear moduli with a few spheres."""
    own, (bulk, shear) = bulk_and_shear(inclusion), bulk_and_shear(matrix)
    around = np.array([bulk, shear])
    constraint = np.array([4 * shear / 3, shear * (9 * bulk + 8 * shear) / (6 * bulk + 12 * shear)])
    return around + fraction * (own - around) * (around + constraint) / (own + constraint)


def hexahedron(spacing: NDArray, material: NDArray) -> NDArray:
    """With Wilson's three incompatible modes after the corners, which are then eliminated."""
    made = np.zeros((33, 33))
    for point in 0.5 + (CORNERS - 0.5) / 3**0.5:
        shape = np.where(CORNERS, point, 1 - point)
        slope = (2 * CORNERS - 1) / spacing * shape.prod(axis=1)[:, None] / shape
        slope = np.vstack([slope, np.diag((1 - 2 * point) / spacing)])
        strain = np.zeros((6, 11, 3))
        for row, (a, b) in enumerate(PAIRS):
            strain[row, :, a], strain[row, :, b] = slope[:, b], slope[:, a]
        made += strain.reshape(6, 33).T @ material @ strain.reshape(6, 33) * spacing.prod() / 8
    return made[:24, :24] - made[:24, 24:] @ np.linalg.solve(made[24:, 24:], made[24:, :24])


def carrying(solid: NDArray, periodic: bool) -> NDArray:
    """The parts that reach a face; or those that, in 2 x 2 x 2 cells, join a copy of themselves."""
    parts, count = ndimage.label(solid)
    faces = [np.take(parts, [0, -1], axis).swapaxes(0, axis).reshape(2, -1) for axis in range(3)]
    if not periodic:
        return solid & np.isin(parts, np.hstack(faces))
    ends = np.hstack(
        [
            8 * pair[:, pair.all(axis=0)] + [[cell], [cell ^ 1 << axis]]
            for axis, pair in enumerate(faces)
            for cell in range(8)
        ]
    )
    graph = sparse.coo_matrix((np.ones(ends.shape[1]), tuple(ends)), (8 * count + 8,) * 2)
    bodies = connected_components(graph)[1].reshape(-1, 8)
    return (bodies[:, 1:] == bodies[:, :1]).any(axis=1)[parts]


def solved_directly(
    labels: NDArray, materials: Sequence[NDArray], boundary: str, spacing: Any = (1, 1, 1)
) -> NDArray:
    """Label 0 is a pore. The mean stress is the moment of the forces on the nodes. The two faces of
    a slice are tied to each other, as in a body without end."""
    size, spacing = np.array(labels.shape[::-1]), np.array(spacing, float)
    labels = (labels * carrying(labels > 0, boundary == "Periodic")).T
    cells = np.argwhere(labels)
    places, nodes = np.unique(
        (cells[:, None] + CORNERS).reshape(-1, 3), axis=0, return_inverse=True
    )
    unknowns = (3 * nodes.reshape(-1, 8, 1) + np.arange(3)).reshape(-1, 24)
    entries = np.array([hexahedron(spacing, each) for each in materials])[labels[labels > 0] - 1]
    matrix = sparse.csr_matrix(
        (entries.ravel(), (unknowns.repeat(24, axis=1).ravel(), np.tile(unknowns, 24).ravel()))
    )
    affine = np.zeros((6, len(places), 3))
    for strain, (a, b) in enumerate(PAIRS):
        affine[strain, :, a] += places[:, b] * spacing[b] / 2
        affine[strain, :, b] += places[:, a] * spacing[a] / 2
    affine, stresses = affine.reshape(6, -1), []
    tied = (size == 1) | (boundary == "Periodic")
    kept, images = np.unique(np.where(tied, places % size, places), axis=0, return_inverse=True)
    ties = sparse.csr_matrix((np.ones(len(places)), (np.arange(len(places)), images.ravel())))
    for strain in range(6):
        faces = ["xyz"] * 3 if boundary == "Displacement" else HELD_IN_SHEAR.get(strain, "xyz")
        held = ((kept % size == 0) & ~tied) @ np.array([[c in on for c in "xyz"] for on in faces])
        free = sparse.kron(ties, sparse.eye(3)).tocsc()[:, ~held.ravel()]
        moved = affine[strain]
        if free.shape[1]:
            # Weak springs stop the rigid motions, and further steps take out their effect.
            if strain == 0 or (boundary == "Mixed" and strain >= 3):
                reduced = free.T @ matrix @ free
                sprung = reduced + 1e-11 * matrix.max() * sparse.eye(free.shape[1])
                factor = splu(sprung.tocsc(), "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
            for _ in range(3):
                moved = moved - free @ factor.solve(free.T @ (matrix @ moved))
        stresses.append(affine @ (matrix @ moved) / (size * spacing).prod())
    return (np.array(stresses) + np.transpose(stresses)) / 2


def of_labels(labels: NDArray, rows: Any, spacing: Any = (1, 1, 1), **properties: Any) -> Any:
    """The filter, with a modulus and a ratio for each label from 1 on."""
    table = [value for label, row in enumerate(rows) for value in (label + 1, *row, 1)]
    given = source(image(labels.astype(np.uint8), spacing))
    return simple.EffectiveStiffness(
        given, ModulusSource="Table", MaterialTable=table, **properties
    )


def stiffness_of(made: Any) -> NDArray:
    return array(output(made), "Stiffness")


def difference(found: NDArray, wanted: NDArray) -> float:
    """The greatest of any entry, over the geometric mean of its row's and its column's diagonal."""
    sizes = np.sqrt(np.maximum(np.diag(wanted), 1e-6 * wanted.max()))
    return float(abs((found - wanted) / np.outer(sizes, sizes)).max())


def foam(shape: Sequence[int], fraction: float, seed: int = 1, width: float = 1) -> NDArray:
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).random(shape), width, mode="wrap")
    return noise > np.quantile(noise, 1 - fraction)


def ball(size: int, radius: float) -> NDArray:
    return np.linalg.norm(np.indices((size,) * 3) - (size - 1) / 2, axis=0) < radius


def uniform_solid(boundary: str) -> float:
    made = of_labels(np.ones((9, 12, 11)), [[7, 0.3]], Boundary=boundary)
    return difference(stiffness_of(made), isotropic(7))


def laminate(contrast: float) -> float:
    layers, rows = np.array([1, 2, 2, 1, 1, 1, 2]), np.array([[1, 0.35], [contrast, 0.2]])
    made = of_labels(np.tile(layers[:, None, None], (1, 5, 6)), rows, Boundary="Periodic")
    return difference(stiffness_of(made), backus(*rows[layers - 1].T))


def dilute_sphere(modulus: float, size: int = 24, radius: float = 4) -> list[Answer]:
    inside, rows = ball(size, radius), [[1, 0.3], [modulus, 0.2]]
    labels = np.where(inside, 2 if modulus else 0, 1)
    made = of_labels(labels, rows if modulus else rows[:1], Boundary="Periodic")
    found = bulk_and_shear(stiffness_of(made))
    wanted = eshelby(inside.mean(), isotropic(modulus, 0.2), isotropic())
    plain = bulk_and_shear(isotropic())
    kind = f"A sphere of modulus {modulus:g}" if modulus else "A spherical pore"
    # The sphere changes the moduli by little more than the first limit. The second allows for its
    # voxels and for the spheres of the next cells.
    return [
        Answer(f"{kind}: {what}{name} modulus", found[i] - base[i], wanted[i] - base[i], limit)
        for what, base, limit in (("the ", 0 * plain, 0.02), ("its change of the ", plain, 0.15))
        for i, name in enumerate(("bulk", "shear"))
    ]


def beside_direct_solve(kind: str, boundary: str) -> float:
    shape, spacing = (8, 9, 10), (1, 1.7, 0.6) if kind == "pores" else (1, 1, 1)
    rows = [[1, 0.3], [1e4 if kind == "contrast" else 10, 0.2]]
    labels = {
        "pores": foam(shape, 0.5) * (1 + foam(shape, 0.5, 2)),
        "noise": foam(shape, 0.45, width=0) * (1 + foam(shape, 0.5, 2)),
        "contrast": 1 + np.pad(foam((6, 7, 8), 0.2), 1),
    }[kind]
    found = stiffness_of(of_labels(labels, rows, spacing, Boundary=boundary))
    materials = [isotropic(*row) for row in rows]
    return difference(found, solved_directly(labels, materials, boundary, spacing))
