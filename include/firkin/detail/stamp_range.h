// Stamps what a C++ range-for calls. Included once per stamp, after `iterate` and `next`.
#ifdef __cplusplus

FK_MEMBER auto FK_T(iter)::begin() {
    return fk_iterator<fk_yields::FK_STAMP_YIELDS, FK_T(iter), FK_T(next), false>(*this);
}

FK_MEMBER auto FK_T(iter)::begin() const {
    return fk_iterator<fk_yields::FK_STAMP_YIELDS, FK_T(iter), FK_T(next), true>(*this);
}

FK_MEMBER auto FK_NAME::begin() {
    return FK_T(iterate)(this).begin();
}

FK_MEMBER auto FK_NAME::begin() const {
    const FK_T(iter) fk_start = FK_T(iterate)(this);
    return fk_start.begin();
}

#endif
