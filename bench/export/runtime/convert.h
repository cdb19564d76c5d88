/* C converts a void pointer to any other pointer, and a number to an enum. C++ has to be asked. */
#ifdef __cplusplus
#include <type_traits>
template <class From> struct lb_convertible {
    From value;
    template <class To, class = std::enable_if_t<std::is_scalar<To>::value>> operator To() const {
        return (To)value;
    }
};
template <class From> static inline lb_convertible<From> lb_convert(From value) {
    return {value};
}
#else
#define lb_convert(value) (value)
#endif
