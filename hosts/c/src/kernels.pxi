# Range matching, LBP and KAZE. Their limits and defaults are those of pfdp.kernels.

cdef enum:
    KERNELS_MAX_TEMPLATES = 1 << 20
    KERNELS_LBP_POINTS = 8
    KERNELS_LBP_MAX_RADIUS = 1000
    KERNELS_LBP_MAX_BINS = 1 << 24
    KERNELS_KAZE_OCTAVES = 4
    KERNELS_KAZE_SUBLEVELS = 4
    KERNELS_KAZE_MAX_OCTAVES = 8
    KERNELS_KAZE_MAX_SUBLEVELS = 16
    KERNELS_KAZE_FEWEST_LEVELS = 3
    KERNELS_KAZE_PIXEL_BYTES = 48  # twelve planes of floats


cdef extern from *:
    """
    #define KERNELS_LBP_MIN_RADIUS 0.001
    #define KERNELS_KAZE_MAX_THRESHOLD 1e30
    """
    const double KERNELS_LBP_MIN_RADIUS, KERNELS_KAZE_MAX_THRESHOLD


cdef bint templates_are_sound(const pfdp_templates* templates, int channels) noexcept nogil:
    """The core takes any range whose ends are swapped as one that wraps round."""
    cdef Py_ssize_t at
    if not 1 <= templates.count <= KERNELS_MAX_TEMPLATES:
        return False
    for at in range(templates.count * channels):
        if templates.low[at] > templates.high[at] and not templates.circular >> (at % channels) & 1:
            return False
    return True


cdef int library_match_ranges "library_match_ranges"(
    const pfdp_image* image, const pfdp_image* mask, const pfdp_templates* templates, int32_t height, int32_t width,
    int64_t* counts, uint8_t* marks,
) noexcept nogil:
    cdef MaskedImage views
    cdef View found
    cdef int status = view_with_mask(image, mask, &views)
    if status != PFDP_OK:
        return status
    if templates == NULL or templates.low == NULL or templates.high == NULL:
        return PFDP_NULL_ARGUMENT
    if not templates_are_sound(templates, image.channels):
        return PFDP_BAD_TEMPLATES
    if not (1 <= height <= image.height and 1 <= width <= image.width):
        return PFDP_BAD_WINDOW
    cdef Py_ssize_t rows = image.height - height + 1, cols = image.width - width + 1
    if counts != NULL:
        memset(counts, 0, templates.count * sizeof(int64_t))
    if marks != NULL:
        memset(marks, 0, templates.count * rows * cols)
        found = View(marks, rows, cols, templates.count, cols, 1, rows * cols, 1)
    return status_of(match_windows(
        &views.image, views.mask, templates.low, templates.high, templates.count, height, width, NULL, counts,
        &found if marks != NULL else NULL,
    ))


cdef bint read_lbp_options(const pfdp_lbp_options* given, double* offsets, Pattern* pattern) noexcept nogil:
    """False if they are bad. `offsets` has room for the most points."""
    cdef pfdp_lbp_options options = pfdp_lbp_options(0, 0, 0, 0, 0)
    if given != NULL:
        options = given[0]
    cdef int points = options.points or KERNELS_LBP_POINTS
    cdef double radius = options.radius or 1
    if not (1 <= points <= LBP_MAX_POINTS and KERNELS_LBP_MIN_RADIUS <= radius <= <int>KERNELS_LBP_MAX_RADIUS):
        return False
    if not (0 <= options.method <= <int>LBP_NRI_UNIFORM and 0 <= options.border <= <int>BORDER_CONSTANT):
        return False
    if options.square and (points != 8 or radius != 1):
        return False
    fill_lbp_ring(points, radius, options.square, offsets)
    pattern[0] = Pattern(offsets, points, <LbpMethod>options.method, <Border>options.border)
    return True


cdef int library_lbp "library_lbp"(
    const pfdp_image* image, const pfdp_lbp_options* options, uint32_t* codes
) noexcept nogil:
    cdef double offsets[2 * LBP_MAX_POINTS]
    cdef Pattern pattern
    cdef View view
    cdef int status = view_of_image(image, &view)
    if status != PFDP_OK:
        return status
    if codes == NULL:
        return PFDP_NULL_ARGUMENT
    if not read_lbp_options(options, offsets, &pattern):
        return PFDP_BAD_OPTION
    cdef Py_ssize_t pixel = 4 * view.channels
    cdef View out = View(<uint8_t*>codes, view.rows, view.cols, view.channels, view.cols * pixel, pixel, 4, 4)
    return status_of(run_lbp(NULL, &view, NULL, pattern, Histograms(NULL, 0, 0, 0), &out))


cdef int32_t library_lbp_bins "library_lbp_bins"(const pfdp_lbp_options* options) noexcept nogil:
    cdef double offsets[2 * LBP_MAX_POINTS]
    cdef Pattern pattern
    if not read_lbp_options(options, offsets, &pattern):
        return 0
    cdef int64_t bins = count_lbp_bins(pattern.method, pattern.points)
    return bins if bins <= KERNELS_LBP_MAX_BINS else 0


cdef int library_lbp_histogram "library_lbp_histogram"(
    const pfdp_image* image, const pfdp_image* mask, const pfdp_lbp_options* options, int32_t down, int32_t across,
    int64_t* counts,
) noexcept nogil:
    cdef double offsets[2 * LBP_MAX_POINTS]
    cdef Pattern pattern
    cdef MaskedImage views
    cdef int status = view_with_mask(image, mask, &views)
    if status != PFDP_OK:
        return status
    if counts == NULL:
        return PFDP_NULL_ARGUMENT
    if not (1 <= down <= image.height and 1 <= across <= image.width):
        return PFDP_BAD_WINDOW
    if not read_lbp_options(options, offsets, &pattern):
        return PFDP_BAD_OPTION
    cdef int64_t bins = count_lbp_bins(pattern.method, pattern.points)
    cdef int64_t total = bins * down * across * image.channels  # at most 2 ** 62
    if total > KERNELS_LBP_MAX_BINS:
        return PFDP_BAD_OPTION
    memset(counts, 0, total * sizeof(int64_t))
    return status_of(run_lbp(NULL, &views.image, views.mask, pattern, Histograms(counts, bins, down, across), NULL))


cdef bint read_kaze_options(const pfdp_kaze_options* given, double* times, KazeOptions* settings) noexcept nogil:
    """False if they are bad. `times` has room for the most levels."""
    cdef pfdp_kaze_options options = pfdp_kaze_options(0, 0, 0, 0, 0, 0)
    if given != NULL:
        options = given[0]
    cdef int octaves = options.octaves or KERNELS_KAZE_OCTAVES
    cdef int sublevels = options.sublevels or KERNELS_KAZE_SUBLEVELS
    if not (1 <= octaves <= KERNELS_KAZE_MAX_OCTAVES and 1 <= sublevels <= KERNELS_KAZE_MAX_SUBLEVELS):
        return False
    if octaves * sublevels < KERNELS_KAZE_FEWEST_LEVELS:
        return False
    if options.max_keypoints < 0 or not 0 <= options.threshold <= KERNELS_KAZE_MAX_THRESHOLD:
        return False
    memset(settings, 0, sizeof(KazeOptions))
    fill_level_times(sublevels, octaves * sublevels, times)
    settings.flow = Flow(CONDUCTIVITY_G2, 0, NULL, times, octaves * sublevels)
    settings.sublevels = sublevels
    settings.length = 128 if options.extended else 64
    settings.upright = options.upright != 0
    set_selection(settings, options.threshold if options.threshold else -1, options.max_keypoints)
    return True


cdef void library_free_keypoints "library_free_keypoints"(pfdp_keypoints* found) noexcept nogil:
    if found != NULL:
        free(found.points)
        free(found.descriptors)
        found[0] = pfdp_keypoints(NULL, NULL, 0, 0)


cdef int library_kaze "library_kaze"(
    const pfdp_image* gray, const pfdp_image* mask, const pfdp_kaze_options* options, pfdp_keypoints* found
) noexcept nogil:
    cdef double times[KERNELS_KAZE_MAX_OCTAVES * KERNELS_KAZE_MAX_SUBLEVELS]
    cdef double gain = 1 / 255.
    cdef KazeFeatures features = KazeFeatures(NULL, NULL, 0)
    cdef KazeOptions settings
    cdef MaskedImage views
    if found == NULL:
        return PFDP_NULL_ARGUMENT
    found[0] = pfdp_keypoints(NULL, NULL, 0, 0)
    cdef int status = view_with_mask(gray, mask, &views)
    if status != PFDP_OK:
        return status
    if gray.channels != 1:
        return PFDP_BAD_CHANNELS
    if not read_kaze_options(options, times, &settings):
        return PFDP_BAD_OPTION
    if not fits_in_memory(<int64_t>KERNELS_KAZE_PIXEL_BYTES * (gray.height + 1) * pitch_for(gray.width)):
        return PFDP_OUT_OF_MEMORY
    settings.flow.gains = &gain
    settings.results = &features
    if kaze_item(NULL, &settings, Item(&views.image, views.mask, NULL, 0, 1)):
        free_features(&features)
        return PFDP_OUT_OF_MEMORY
    # A `pfdp_keypoint` is the core's `Point`.
    found[0] = pfdp_keypoints(<pfdp_keypoint*>features.points, features.descriptors, features.count, settings.length)
    return PFDP_OK
