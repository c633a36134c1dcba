# Nonlinear diffusion: solved accurately in `diffuse`, and in OpenCV's way for KAZE's scale space.

cdef struct Flow:
    Conductivity kind
    double contrast  # in the image's units for each pixel, or 0 for automatic
    const double* gains  # for each image: brings its values to about 1, so that their squares stay in range
    const double* times  # at the end of each cycle, or of each level
    Py_ssize_t count


cdef int smooth_cycle(Crew* crew, Cycle* cycle) noexcept nogil:
    """Regularise the current image, and find the contrast factor if there is none yet."""
    if blur(crew, view_of_plane(cycle.source), 1, 1, 2, NEAREST, cycle.smooth):
        return -1
    if cycle.contrast == 0:
        cycle.contrast = automatic_contrast(crew, cycle.smooth) or <float>1e-15
    return -1 if cycle.contrast < 0 else 0


cdef int start_cycle(
    Crew* crew, const Flow* flow, Item item, bint as_kaze, const Plane* planes, Cycle* cycle
) noexcept nogil:
    """Fill the first of three planes with the image, or with KAZE's first level."""
    cdef float gain = flow.gains[item.index]
    cycle.source, cycle.out, cycle.smooth = planes[0], planes[1], planes[2]
    cycle.kind, cycle.contrast, cycle.fixed_corners = flow.kind, flow.contrast * gain, as_kaze
    return blur(crew, item.image[0], gain, 1.6, 4 if as_kaze else 0, NEAREST, cycle.source)


cdef int evolve(Crew* crew, const Flow* flow, Item item, bint as_kaze) noexcept nogil:
    """Write every level of KAZE's scale space, or else the last state alone."""
    cdef Plane planes[3]
    cdef Cycle cycle
    cdef Scratch scratch = Scratch(NULL, False)
    cdef Py_ssize_t index, area = item.image.rows * item.image.cols
    cdef float* out = <float*>item.out.data
    take_planes(&scratch, item.image.rows, item.image.cols, 3, planes)
    scratch.failed = scratch.failed or start_cycle(crew, flow, item, as_kaze, planes, &cycle)
    for index in range(flow.count):
        if index and not scratch.failed:
            scratch.failed = (
                smooth_cycle(crew, &cycle)
                or run_cycle(crew, flow.times[index] - flow.times[index - 1], &cycle)
            )
        if not scratch.failed and (as_kaze or index == flow.count - 1):
            scratch.failed = blur(  # of radius 0: a scaled copy
                crew, view_of_plane(cycle.source), 1 / flow.gains[item.index], 1, 0, NEAREST,
                Plane(out + as_kaze * index * area, item.image.rows, item.image.cols, item.image.cols),
            )
    return release(&scratch)


cdef int diffuse_item(Crew* crew, const void* options, Item item) noexcept nogil:
    return evolve(crew, <const Flow*>options, item, False)


cdef int scale_space_item(Crew* crew, const void* options, Item item) noexcept nogil:
    return evolve(crew, <const Flow*>options, item, True)


cdef Flow flow_of(tuple flow) except *:
    kind, contrast, gains, times = flow
    return Flow(<Conductivity><int>kind, contrast, <double*>address_of(gains), <double*>address_of(times), len(times))


def diffuse(Team team, images, tuple flow, bint as_kaze, outs):
    cdef Flow options = flow_of(flow)
    run_kernel(team, scale_space_item if as_kaze else diffuse_item, &options, images, None, outs)
