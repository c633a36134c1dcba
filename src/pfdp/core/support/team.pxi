# Shares one kernel call among threads. The pool lends its threads to `Team.serve` for the length of the call,
# and the caller posts each phase to them without the GIL, so a phase costs microseconds to start.
# The caller takes pieces too and waits only for pieces under way: it never depends on a helper arriving.
# Uses: scratch, views.

cdef extern from "Python.h":
    int PyErr_CheckSignals()  # declared without `except`: the error stays set until `check_status` raises it


# Returns 0, or -1 if memory ran out or the call was interrupted.
ctypedef int (*Task)(void* job, Py_ssize_t start, Py_ssize_t stop) noexcept nogil


cdef enum:
    TEAM_MAX_THREADS = 256  # as in pfdp.runtime.pool


cdef extern from *:
    """
    #define TEAM_SIGNAL_SECONDS 0.05  /* between looks for Ctrl-C, each of which takes the GIL */
    """
    const double TEAM_SIGNAL_SECONDS


# The pieces of the current phase, which a team's threads take. A kernel that is given NULL works alone.
cdef struct WorkQueue:
    Py_ssize_t threads
    Py_ssize_t arrived  # helpers, so far
    Task task
    void* job
    Py_ssize_t size  # of the range that the task runs over
    Py_ssize_t share  # pieces for each thread
    Py_ssize_t unclaimed, unfinished  # pieces
    Py_ssize_t failed, dismissed  # flags
    # Looks for Ctrl-C. It is a pointer so that the C library, which has no teams, links nothing of Python's.
    void (*look)(WorkQueue* queue) noexcept nogil
    double last_look
    Py_ssize_t taken[TEAM_MAX_THREADS]  # from each thread's share of the pieces


cdef bint work_once(WorkQueue* queue, Py_ssize_t owner) noexcept nogil:
    """A thread's own share comes first: it is the same part of the image in each phase, and still in its cache."""
    cdef Py_ssize_t piece, pieces, start, stop
    cdef Py_ssize_t unclaimed = shared_read(&queue.unclaimed)
    if unclaimed == 0:
        return False
    if shared_swap(&queue.unclaimed, unclaimed, unclaimed - 1):  # now a piece is ours, and the phase waits for it
        piece = shared_add(&queue.taken[owner], 1)
        while piece >= queue.share:
            owner = (owner + 1) % queue.threads
            piece = shared_add(&queue.taken[owner], 1)
        piece += owner * queue.share
        pieces = queue.threads * queue.share
        start = queue.size * piece // pieces
        stop = queue.size * (piece + 1) // pieces
        if start < stop and not shared_read(&queue.failed):
            if queue.task(queue.job, start, stop):
                shared_write(&queue.failed, 1)
        shared_add(&queue.unfinished, -1)
    return True


cdef int parallel_for(WorkQueue* queue, Task task, void* job, Py_ssize_t size, Py_ssize_t grain) noexcept nogil:
    """Run `task` over `range(size)`, in pieces of about `grain` if there is a queue.

    A piece should repay its own setting up, such as scratch memory and the rows that it shares with its neighbours.
    """
    if size <= 0:
        return 0
    if queue == NULL:
        return task(job, 0, size)
    queue.task = task
    queue.job = job
    queue.size = size
    queue.share = max(size // (grain * queue.threads), 1)
    if grain == 1:  # each is worth sharing out alone, and they may be of unequal cost
        queue.share = (size - 1) // queue.threads + 1
    queue.unfinished = queue.threads * queue.share
    memset(queue.taken, 0, queue.threads * sizeof(Py_ssize_t))
    shared_write(&queue.unclaimed, queue.unfinished)
    while work_once(queue, 0):
        queue.look(queue)
    while shared_read(&queue.unfinished):
        give_way()
    return -queue.failed


cdef int check_queue(WorkQueue* queue) noexcept nogil:
    """For long work on the calling thread. Returns -1 once the call has failed or been interrupted."""
    if queue == NULL:
        return 0
    queue.look(queue)
    return -shared_read(&queue.failed)


cdef inline void lock(Py_ssize_t* held) noexcept nogil:
    """For the few microseconds in which a piece adds its result to the others'."""
    while not shared_swap(held, 0, 1):
        give_way()


cdef inline void unlock(Py_ssize_t* held) noexcept nogil:
    shared_write(held, 0)


cdef void look_for_interrupt(WorkQueue* queue) noexcept nogil:
    # The clock may be set back.
    if not shared_read(&queue.failed) and not 0 <= seconds() - queue.last_look < TEAM_SIGNAL_SECONDS:
        with gil:
            if PyErr_CheckSignals():
                shared_write(&queue.failed, 1)
        queue.last_look = seconds()


cdef class Team:
    """The threads of one call, as Python holds them. Kernels see only its queue.

    With `images_at_once`, each thread takes that many whole images at a time; with 0, they share each.
    """

    cdef WorkQueue queue
    cdef Py_ssize_t images_at_once

    def __init__(self, Py_ssize_t threads, Py_ssize_t images_at_once):
        self.queue.threads = threads
        self.queue.look = look_for_interrupt
        self.queue.last_look = seconds()
        self.images_at_once = images_at_once

    def serve(self):
        cdef Py_ssize_t rank = (shared_add(&self.queue.arrived, 1) + 1) % self.queue.threads
        with nogil:
            while not shared_read(&self.queue.dismissed):
                if not work_once(&self.queue, rank):
                    give_way()

    def dismiss(self):
        shared_write(&self.queue.dismissed, 1)


cdef inline WorkQueue* queue_of(Team team) noexcept:
    return &team.queue if team is not None else NULL


# One image of a batch, with what belongs to it.
cdef struct Item:
    View* image
    View* mask  # or NULL
    View* out  # or NULL
    Py_ssize_t index, count


ctypedef int (*Kernel)(WorkQueue* queue, const void* options, Item item) noexcept nogil


cdef struct BatchJob:
    WorkQueue* queue
    Kernel kernel
    const void* options
    Item first


cdef int run_images(void* argument, Py_ssize_t start, Py_ssize_t stop) noexcept nogil:
    cdef BatchJob* job = <BatchJob*>argument
    cdef Item item = job.first
    cdef Py_ssize_t index
    for index in range(start, stop):
        item.index = index
        item.image = job.first.image + index
        if item.mask != NULL:
            item.mask = job.first.mask + index
        if item.out != NULL:
            item.out = job.first.out + index
        if item.image.rows == 0 or item.image.cols == 0:
            continue
        if job.kernel(job.queue, job.options, item):
            return -1
    return 0


cdef run_kernel(Team team, Kernel kernel, const void* options, images, masks, outs):
    """Run `kernel` on each image of a list or stack. Without a team, this thread does it all."""
    cdef Scratch scratch = Scratch(NULL, False)
    cdef BatchJob job = BatchJob(NULL, kernel, options, Item(NULL, NULL, NULL, 0, len(images)))
    cdef WorkQueue* queue = queue_of(team)
    cdef Py_ssize_t count = job.first.count
    cdef Py_ssize_t at_once = team.images_at_once if team is not None else 0
    cdef int status
    if count == 0:
        return
    try:
        job.first.image = views_of(&scratch, images, count)
        job.first.mask = views_of(&scratch, masks, count)
        job.first.out = views_of(&scratch, outs, count)
        with nogil:
            if at_once:
                status = parallel_for(queue, run_images, &job, count, at_once)
            else:
                job.queue = queue
                status = run_images(&job, 0, count)
        check_status(status)
    finally:
        release(&scratch)
