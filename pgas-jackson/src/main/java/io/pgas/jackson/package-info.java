/** JSON codecs for values whose classes change between deploys. */
@NullMarked
package io.pgas.jackson;

import org.jspecify.annotations.NullMarked;
