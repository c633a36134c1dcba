# Nonlinear diffusion: solved accurately in `diffuse`, and in OpenCV's way for KAZE's scale space.
# Uses: scratch, views, team, rows, gaussian, conductivity, fed.

cdef enum:  # as in OpenCV's KAZE
    DIFFUSION_BASE_RADIUS = 4  # of the blur that makes the first level
    DIFFUSION_SMOOTHING_SIGMA = 1  # of the blur that comes before each gradient
    DIFFUSION_SMOOTHING_RADIUS = 2


cdef extern from *:
    """
    #define DIFFUSION_BASE_SIGMA 1.6                 /* of the first level; as in pfdp.kernels.diffusion */
    #define DIFFUSION_FLAT_CONTRAST ((float)1e-15)   /* for an image with no gradient, since 0 means "not yet found" */
    """
    const double DIFFUSION_BASE_SIGMA
    const float DIFFUSION_FLAT_CONTRAST


cdef struct Flow:  # as in pfdp.kernels.diffusion
    Conductivity kind
    double contrast  # in the image's units for each pixel, or 0 for automatic
    const double* gains  # for each image: brings its values to about 1, so that their squares stay in range
    const double* times  # at the end of each cycle, or of each level
    Py_ssize_t count


cdef void fill_level_times(int sublevels, Py_ssize_t count, double* times) noexcept nogil:
    """The diffusion time of each of KAZE's levels: half its sigma squared."""
    cdef Py_ssize_t level
    for level in range(count):
        times[level] = DIFFUSION_BASE_SIGMA * DIFFUSION_BASE_SIGMA / 2 * pow(4, <double>level / sublevels)


cdef int smooth_cycle(WorkQueue* queue, Cycle* cycle) noexcept nogil:
    """Regularise the current image, and find the contrast factor if there is none yet."""
    cdef View source = view_of_plane(cycle.source)
    if blur(queue, source, 1, <int>DIFFUSION_SMOOTHING_SIGMA, DIFFUSION_SMOOTHING_RADIUS, BORDER_NEAREST, cycle.smooth):
        return -1
    if cycle.contrast == 0:
        cycle.contrast = automatic_contrast(queue, cycle.smooth) or DIFFUSION_FLAT_CONTRAST
    return -1 if cycle.contrast < 0 else 0


cdef int start_cycle(
    WorkQueue* queue, const Flow* flow, Item item, bint as_kaze, const Plane* planes, Cycle* cycle
) noexcept nogil:
    """Fill the first of three planes with the image, or with KAZE's first level."""
    cdef float gain = flow.gains[item.index]
    cdef Py_ssize_t radius = DIFFUSION_BASE_RADIUS if as_kaze else 0  # with 0, the blur is a scaled copy
    cycle.source, cycle.out, cycle.smooth = planes[0], planes[1], planes[2]
    cycle.kind = flow.kind
    cycle.contrast = flow.contrast * gain
    cycle.fixed_corners = as_kaze
    return blur(queue, item.image[0], gain, DIFFUSION_BASE_SIGMA, radius, BORDER_NEAREST, cycle.source)


cdef int run_diffusion(WorkQueue* queue, const Flow* flow, Item item, bint as_kaze) noexcept nogil:
    """Write every level of KAZE's scale space, or else the last state alone."""
    cdef Plane planes[3]
    cdef Cycle cycle
    cdef Scratch scratch = Scratch(NULL, False)
    cdef Py_ssize_t index, area = item.image.rows * item.image.cols
    cdef float* out = <float*>item.out.data
    take_planes(&scratch, item.image.rows, item.image.cols, 3, planes)
    scratch.failed = scratch.failed or start_cycle(queue, flow, item, as_kaze, planes, &cycle)
    for index in range(flow.count):
        if index and not scratch.failed:
            scratch.failed = (
                smooth_cycle(queue, &cycle)
                or run_cycle(queue, flow.times[index] - flow.times[index - 1], &cycle)
            )
        if not scratch.failed and (as_kaze or index == flow.count - 1):
            scratch.failed = blur(  # of radius 0: a scaled copy
                queue, view_of_plane(cycle.source), 1 / flow.gains[item.index], 1, 0, BORDER_NEAREST,
                Plane(out, item.image.rows, item.image.cols, item.image.cols),
            )
            out += area
    return release(&scratch)


cdef int diffuse_item(WorkQueue* queue, const void* options, Item item) noexcept nogil:
    return run_diffusion(queue, <const Flow*>options, item, False)


cdef int scale_space_item(WorkQueue* queue, const void* options, Item item) noexcept nogil:
    return run_diffusion(queue, <const Flow*>options, item, True)


cdef Flow flow_of(tuple flow) except *:
    kind, contrast, gains, times = flow
    return Flow(<Conductivity><int>kind, contrast, <double*>address_of(gains), <double*>address_of(times), len(times))


def level_times(int sublevels, times):
    fill_level_times(sublevels, len(times), <double*>address_of(times))


def diffuse(Team team, images, tuple flow, bint as_kaze, outs):
    cdef Flow options = flow_of(flow)
    run_kernel(team, scale_space_item if as_kaze else diffuse_item, &options, images, None, outs)
