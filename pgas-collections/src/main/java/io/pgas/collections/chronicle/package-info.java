/** Codecs and views for Chronicle Bytes, which a program that uses them must add to its dependencies. */
@NullMarked
package io.pgas.collections.chronicle;

import org.jspecify.annotations.NullMarked;
