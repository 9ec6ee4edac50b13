"""The expression's shapes, under ARKit's names. Left and right are the subject's own."""

# What the expression net gives for each half of the face. The halves' middle shapes are averaged.
SIDED = (
    "browDown",
    "browOuterUp",
    "eyeSquint",
    "eyeWide",
    "cheekSquint",
    "noseSneer",
    "mouthSmile",
    "mouthFrown",
    "mouthStretch",
    "mouthUpperUp",
    "mouthLowerDown",
    "mouthPress",
)
MIDDLE = ("browInnerUp", "mouthShrugLower")
LEARNT = SIDED + MIDDLE
# What the mouth net gives.
MOUTH = ("jawOpen", "mouthPucker", "mouthFunnel", "mouthRight", "mouthLeft")
# These follow from the gaze and the head's pose.
LOOKS = ("eyeLookUp", "eyeLookDown", "eyeLookIn", "eyeLookOut")


def both_sides(*shapes: str) -> tuple[str, ...]:
    return tuple(shape + side for shape in shapes for side in ("Right", "Left"))


SHAPES = (
    *both_sides("eyeBlink", *SIDED),
    *("browInnerUp", "jawOpen", "mouthShrugLower"),
    *both_sides(*LOOKS),
    *("mouthPucker", "mouthFunnel", "mouthRight", "mouthLeft"),
)
"""The keys of `Face.expression`, in the order of their columns. New ones go last."""
