/** A cluster's directory on one host: entering it, finding its roster and heaps, and removing it. */
package io.pgas.internal.host;
