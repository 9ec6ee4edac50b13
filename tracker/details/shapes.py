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
MIDDLE = ("browInnerUp", "jawOpen", "mouthShrugLower")
LEARNT = SIDED + MIDDLE
# These follow from the gaze and the head's pose.
LOOKS = ("eyeLookUp", "eyeLookDown", "eyeLookIn", "eyeLookOut")


def both_sides(*shapes: str) -> tuple[str, ...]:
    return tuple(shape + side for shape in shapes for side in ("Right", "Left"))


SHAPES = (*both_sides("eyeBlink", *SIDED), *MIDDLE, *both_sides(*LOOKS))
"""The keys of `Face.expression`, in order."""
