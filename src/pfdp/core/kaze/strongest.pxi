# The list of an image's KAZE points and descriptors, and the choice of the strongest.
# Uses: maths, scratch, extrema.

from libc.stdlib cimport qsort


cdef struct KazeFeatures:
    Point* points
    float* descriptors
    Py_ssize_t count


cdef void free_features(const KazeFeatures* features) noexcept nogil:
    free(features.points)
    free(features.descriptors)


cdef int make_room(KazeFeatures* features, Py_ssize_t more, int length) noexcept nogil:
    cdef Py_ssize_t count = features.count + more + 1
    cdef void* points = realloc(features.points, count * sizeof(Point))
    if points != NULL:
        features.points = <Point*>points
    cdef void* descriptors = realloc(features.descriptors, 4 * (count * length + 1))
    if descriptors != NULL:
        features.descriptors = <float*>descriptors
    return -1 if points == NULL or descriptors == NULL else 0


cdef float drop_weak(Py_ssize_t most, Py_ssize_t first, KazeFeatures* features) noexcept nogil:
    """Of the points from `first` on, drop those that cannot be among the `most` strongest.

    Returns the least response of those, or 0 while there are too few, or -1 if memory ran out.
    """
    cdef Py_ssize_t index, count = first
    cdef Scratch scratch = Scratch(NULL, False)
    if features.count < most:
        return 0
    cdef float* responses = <float*>take(&scratch, 4 * features.count)
    if scratch.failed:
        return release(&scratch)
    for index in range(features.count):
        responses[index] = features.points[index].response
    cdef float least = ranked(responses, features.count, features.count - most)
    for index in range(first, features.count):
        if features.points[index].response >= least:
            features.points[count] = features.points[index]
            count += 1
    features.count = count
    release(&scratch)
    return least


cdef int stronger_point_first(const void* first, const void* second) noexcept nogil:
    """Sorts pointers into one array. Equal points keep their order."""
    cdef const Point* a = (<const Point**>first)[0]
    cdef const Point* b = (<const Point**>second)[0]
    if a.response != b.response:
        return -1 if a.response > b.response else 1
    return (a > b) - (a < b)


cdef int keep_strongest(Py_ssize_t most, int length, KazeFeatures* features) noexcept nogil:
    """Leave the `most` strongest points with their descriptors, the strongest first."""
    cdef Py_ssize_t index, count = min(features.count, most)
    cdef KazeFeatures kept = KazeFeatures(NULL, NULL, 0)
    cdef Scratch scratch = Scratch(NULL, False)
    cdef const Point** order = <const Point**>take(&scratch, features.count * sizeof(Point*))
    cdef const float* descriptor
    scratch.failed = scratch.failed or make_room(&kept, count, length)
    if scratch.failed:
        free_features(&kept)
        return release(&scratch)
    for index in range(features.count):
        order[index] = features.points + index
    qsort(order, features.count, sizeof(Point*), stronger_point_first)
    for index in range(count):
        descriptor = features.descriptors + (order[index] - features.points) * length
        kept.points[index] = order[index][0]
        memcpy(kept.descriptors + index * length, descriptor, length * sizeof(float))
    kept.count = count
    free_features(features)
    features[0] = kept
    return release(&scratch)
