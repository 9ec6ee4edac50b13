"""Every threshold in a track's life. `track.State` has the states that they lead between."""


class Score:
    """Least values of a fit's `score`."""

    CONFIRM_AT_ONCE = 0.85
    CONFIRM = 0.7
    """After `Seconds.INITIALIZATION_DELAY`; also to take a lost track up again."""
    KEEP_TENTATIVE = 0.5
    KEEP_CONFIRMED = 0.15
    KEEP_ON_AVERAGE = 0.35
    """A track whose recent scores average less has stuck to something else."""


class Seconds:
    SEARCH = 0.37
    """The longest wait between searches for new faces."""
    INITIALIZATION_DELAY = 0.1
    """How long a track stays tentative."""
    REIDENTIFICATION_DELAY = 0.6
    """The same for a face that may be someone who is missing."""
    SCORE_MEMORY = 0.5
    SIGNATURE_CHECK = 0.4
    """How often a face is compared with its track's gallery."""
    COASTING = 0.5
    """A lost face is expected to go on moving, and is sought in every frame."""
    RESERVED = 1.5
    """A lost face keeps its place among `max_faces`."""
    REMEMBERED = 10.0
    """A lost face can get its id back."""
    LIVENESS_CHECK = 0.09
    PROBATION = 2.0
    """A new face has this long to move, before a live one can take its place among `max_faces`."""
    ALIVE = 30.0
    """How long a movement protects that place."""


class Similarity:
    """Of a face's signature to a track's gallery."""

    STRANGER = 0.38
    """Under this, a calm face that changed suddenly is someone else."""
    STRANGER_IF_SHAKEN = 0.22
    """The same after rough going, where blur spoils the comparison."""
    NEARBY = 0.55
    """Gives a lost track's id to a face near its place."""
    ANYWHERE = 0.7
    MARGIN = 0.05
    """By how much the best match must beat any other person's."""


class Distance:
    """From where a face is expected, in sizes of that face."""

    NOISE = 0.01
    """Less motion in a frame does not move the seed."""
    HEAD_MOVED, PART_MOVED = 0.012, 0.016
    """From where the face was resting: it is no poster."""
    JUMP = 0.05
    """Has the signature checked at once."""
    LURCH = 0.12
    """The track may have slid onto another face."""
    SAME_PLACE = 0.3
    """A stranger this near has taken a lost face's place."""
    NEAR = 0.5
    FAR = 5.0
    """From here on, the place says nothing about who it is."""


class Speed:
    """In face sizes a second."""

    CALM = 1.5
    FASTEST = 15.0


class Correlation:
    """With the last frame. A change is under the first value, and the second under the usual."""

    FACE_CHANGE = (0.88, 0.06)
    SCENE_CUT = (0.6, 0.25)
