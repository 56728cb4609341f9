"""Keep code that the user did not choose to run away from their files and the network.

`enclosure` says who is confined and where they may write, `readable` what they may read, and
`landlock` has the kernel enforce it. `refusals` recognises a program that was stopped, and
`harmless` stands in for the sandbox on a system that has none.
"""
