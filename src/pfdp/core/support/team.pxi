# Shares one kernel call among threads. The pool lends its threads to `Team.serve` for the length of the call,
# and the caller posts each phase to them without the GIL, so a phase costs microseconds to start.
# The caller takes pieces too and waits only for pieces under way: it never depends on a helper arriving.

cdef extern from "Python.h":
    int PyErr_CheckSignals()  # declared without `except`: the error stays set until `check` raises it


# Returns 0, or -1 if memory ran out or the call was interrupted.
ctypedef int (*Task)(void* job, Py_ssize_t start, Py_ssize_t stop) noexcept nogil


cdef enum:
    MAX_THREADS = 256  # as in pfdp.runtime.pool


cdef struct Crew:
    Py_ssize_t threads, arrived
    Task task
    void* job
    Py_ssize_t size, share, unclaimed, unfinished, failed, dismissed
    double last_look  # for Ctrl-C
    Py_ssize_t taken[MAX_THREADS]  # from each thread's share of the pieces


cdef bint work_once(Crew* crew, Py_ssize_t owner) noexcept nogil:
    """A thread's own share comes first: it is the same part of the image in each phase, and still in its cache."""
    cdef Py_ssize_t piece, pieces, start, stop, left = shared_read(&crew.unclaimed)
    if left == 0:
        return False
    if shared_swap(&crew.unclaimed, left, left - 1):  # now a piece is ours, and the phase waits for it
        piece = shared_add(&crew.taken[owner], 1)
        while piece >= crew.share:
            owner = (owner + 1) % crew.threads
            piece = shared_add(&crew.taken[owner], 1)
        piece, pieces = piece + owner * crew.share, crew.threads * crew.share
        start, stop = crew.size * piece // pieces, crew.size * (piece + 1) // pieces
        if start < stop and not shared_read(&crew.failed) and crew.task(crew.job, start, stop):
            shared_write(&crew.failed, 1)
        shared_add(&crew.unfinished, -1)
    return True


cdef int spread(Crew* crew, Task task, void* job, Py_ssize_t size, Py_ssize_t grain) noexcept nogil:
    """Run `task` over `range(size)`, in pieces of about `grain` if there is a crew."""
    if size <= 0:
        return 0
    if crew == NULL:
        return task(job, 0, size)
    crew.task, crew.job, crew.size = task, job, size
    crew.share = max(size // (grain * crew.threads), 1)
    crew.unfinished = crew.threads * crew.share
    memset(crew.taken, 0, crew.threads * sizeof(Py_ssize_t))
    shared_write(&crew.unclaimed, crew.unfinished)
    while work_once(crew, 0):
        if not shared_read(&crew.failed) and not 0 <= seconds() - crew.last_look < 0.05:
            with gil:
                if PyErr_CheckSignals():
                    shared_write(&crew.failed, 1)
            crew.last_look = seconds()
    while shared_read(&crew.unfinished):
        give_way()
    return -crew.failed


cdef class Team:
    """With `images_at_once`, each thread takes that many whole images at a time; with 0, they share each."""

    cdef Crew crew
    cdef Py_ssize_t images_at_once

    def __init__(self, Py_ssize_t threads, Py_ssize_t images_at_once):
        self.crew.threads, self.crew.last_look = threads, seconds()
        self.images_at_once = images_at_once

    def serve(self):
        cdef Py_ssize_t rank = (shared_add(&self.crew.arrived, 1) + 1) % self.crew.threads
        with nogil:
            while not shared_read(&self.crew.dismissed):
                if not work_once(&self.crew, rank):
                    give_way()

    def dismiss(self):
        shared_write(&self.crew.dismissed, 1)


# One image of a batch, with what belongs to it.
cdef struct Item:
    View* image
    View* mask  # or NULL
    View* out  # or NULL
    Py_ssize_t index, count


ctypedef int (*Kernel)(Crew* crew, const void* options, Item item) noexcept nogil


cdef struct BatchJob:
    Crew* crew
    Kernel kernel
    const void* options
    Item first


cdef int run_images(void* argument, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef BatchJob* job = <BatchJob*>argument
    cdef Item item = job.first
    cdef Py_ssize_t index
    for index in range(start, stop):
        item.index, item.image = index, job.first.image + index
        if item.mask != NULL:
            item.mask = job.first.mask + index
        if item.out != NULL:
            item.out = job.first.out + index
        if item.image.rows and item.image.cols and job.kernel(job.crew, job.options, item):
            return -1
    return 0


cdef run_kernel(Team team, Kernel kernel, const void* options, images, masks, outs):
    """Run `kernel` on each image of a list or stack. Without a team, this thread does it all."""
    cdef Scratch scratch = Scratch(NULL, False)
    cdef BatchJob job = BatchJob(NULL, kernel, options, Item(NULL, NULL, NULL, 0, len(images)))
    cdef Crew* crew = &team.crew if team is not None else NULL
    cdef Py_ssize_t count = job.first.count, at_once = team.images_at_once if team is not None else 0
    cdef int status
    if count == 0:
        return
    try:
        job.first.image = views_of(&scratch, images, count)
        job.first.mask = views_of(&scratch, masks, count)
        job.first.out = views_of(&scratch, outs, count)
        with nogil:
            if at_once:
                status = spread(crew, run_images, &job, count, at_once)
            else:
                job.crew = crew
                status = run_images(&job, 0, count)
        check(status)
    finally:
        release(&scratch)
