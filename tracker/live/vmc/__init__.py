"""Driving a VRM avatar by the VMC protocol."""
