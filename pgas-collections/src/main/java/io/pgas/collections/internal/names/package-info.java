/** What a name stands for: the catalog in each heap, the opening, placing and destroying of structures, and what each kind declares. */
package io.pgas.collections.internal.names;
