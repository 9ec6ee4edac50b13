"""Every threshold in a track's life. `track.State` has the states that they lead between."""


class Score:
    """Least values of a fit's `score`."""

    CONFIRM_AT_ONCE = 0.85
    CONFIRM = 0.55
    """After `Seconds.INITIALIZATION_DELAY`; also to start a track, or take one up again."""
    KEEP_TENTATIVE = 0.35
    KEEP_CONFIRMED = 0.15
    KEEP_ON_AVERAGE = 0.35
    """A track whose recent scores average less has stuck to something else."""
    PLAIN_VISIBILITY = 0.9
    """Not a score: the mean `visibility` of a face that is in plain view."""


class Seconds:
    SEARCH = 0.44
    """The longest wait between searches for new faces."""
    WHOLE_SEARCH = 4.0
    """How often a search takes in even the parts of the picture that have not changed."""
    INITIALIZATION_DELAY = 0.1
    """How long a track stays tentative."""
    REIDENTIFICATION_DELAY = 0.6
    """The same for a face that may be someone who is missing."""
    SCORE_MEMORY = 0.5
    SIGNATURE_CHECK = 0.4
    """How often a face is compared with its track's gallery."""
    SUDDEN = 0.09
    """Too short for a calm face to become unlike itself."""
    COASTING = 0.5
    """A lost face is expected to go on moving, and is sought in every frame."""
    CROSSING = 0.5
    """Two tracks on one face are each compared with who they were this long ago."""
    RESERVED = 1.5
    """A lost face keeps its place among `max_faces`."""
    PLACE = 10.0
    """A face in a lost one's place is likely to be theirs."""
    THUMBNAIL = 0.025
    """The least time between the thumbnails in which a cross-fade is sought."""
    FADING = 0.12
    """A cross-fade is taken to go on for this long after the last sign of it."""
    LONGEST_FADE = 4.0
    """A track that ends in a cross-fade forgets this much."""
    LIVENESS_CHECK = 0.09
    PROBATION = 2.0
    """A new face has this long to move, before a live one can take its place among `max_faces`."""
    ALIVE = 30.0
    """How long a movement protects that place."""


class Count:
    REMEMBERED = 500
    """This many lost people, the last seen, can get their ids back."""
    WATCHED = 20
    """This many of them keep the thumbnails in which a cross-fade is sought."""
    COHORT = 5
    """This many show how alike the strangers of a video are."""
    FADE_CHECKS = 6
    """Signatures taken in each third of a cross-fade."""
    SIGNATURES = 24
    """In one person's gallery."""


class Similarity:
    """Of a face's signature to a track's gallery."""

    USUAL, MOST_EXCESS = 0.15, 0.12
    """For a stranger. Where lost people score more on the whole, the excess is taken off."""
    STRANGER = 0.33
    """Over this, a face may be that person, and is if it has just slipped from their track."""
    STRANGER_IF_SHAKEN = 0.15
    """Under this after rough going, which spoils the comparison, a face is someone else."""
    STRANGER_IF_HIDDEN = 0.22
    """The same for a partly hidden face that changed suddenly."""
    STRANGER_IF_FADED = (0.45, 0.12)
    """The same in a cross-fade, against who it was before, at either end of `Fade.RESIDUAL`."""
    NEARBY = 0.47
    """Keeps an id through a sudden change, and gives it back at once or near its place."""
    ANYWHERE = 0.55
    NEARNESS = 0.05
    """Taken off for each face size of distance, so that of look-alikes the nearer one wins."""
    MARGIN = 0.05
    """By how much the best match must beat any other person's."""
    NOVEL = 0.7
    """A signature stays in a gallery only if it is less like the others than this."""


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
    SURROUNDINGS = 1.1
    """How far from a face's middle its surroundings are watched for a cross-fade."""
    FAR = 5.0
    """From here on, the place says nothing about who it is."""


class Speed:
    """In face sizes a second."""

    CALM = 1.5
    BLURRING = 4.0
    """A face this fast may be unlike itself, and is judged when it has slowed down."""


class Correlation:
    """With the last frame. A change is under the first value, and the second under the usual."""

    FACE_CHANGE = (0.88, 0.06)
    SCENE_CUT = (0.6, 0.25)
    STARK_CHANGE = 0.83
    """Two people are nearly always less alike than this, and a turning face seldom is."""


class Motion:
    """What a search for new faces takes in."""

    LEAST_CHANGE = 3.0
    """In grey levels, on average over a quarter of the smallest face. Less in a dark picture."""
    MARGIN_FACES, MARGIN_SHARE = 1.5, 0.15
    """Around the change: this many of the smallest faces, and this share of its own extent."""


class Fade:
    """Three thumbnails show a cross-fade if the middle one is a mix of the other two."""

    RESIDUAL = (0.15, 0.35)
    """What the mix leaves unexplained, as a share of the outer two's difference: sure, unlikely."""
    CORRELATION, PENALTY = 0.65, 0.6
    """A small movement is a mix too, so the outer two's correlation above this adds to that."""
    LEAST_SHARE = 0.25
    """Of either in the mix."""
    LEAST_PROGRESS = 0.04
    """Over the last few thumbnails. With less, the fade is over."""
